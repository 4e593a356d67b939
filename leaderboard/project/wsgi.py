"""The WSGI application, which a web server loads to serve the site."""

import os

from django.core.wsgi import get_wsgi_application

from leaderboard.project.startup import garbage_collection_paused

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.project.settings")
with garbage_collection_paused():
    application = get_wsgi_application()

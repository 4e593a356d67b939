"""The WSGI application, which a web server loads to serve the site."""

import os

from django.core.wsgi import get_wsgi_application

from leaderboard.project.startup import importing_without_collections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.project.settings")
with importing_without_collections():
    application = get_wsgi_application()

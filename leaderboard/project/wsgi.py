"""The WSGI application, which a web server loads to serve the site."""

import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.project.settings")
application = get_wsgi_application()

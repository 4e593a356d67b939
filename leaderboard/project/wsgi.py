"""A web server loads the site from here."""

import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.project.settings")
application = get_wsgi_application()

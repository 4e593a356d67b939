"""Joins the routes of all parts of the site. `scoring` is the app that runs solutions in containers."""

from django.contrib import admin
from django.urls import include, path

admin.site.site_header = "ProgramBench leaderboard"
admin.site.site_title = admin.site.site_header

urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("leaderboard.web.accounts.urls")),
    path("", include("leaderboard.web.staff.urls")),
    path("", include("scoring.urls")),
    path("api/", include("leaderboard.api.urls")),
    path("", include("leaderboard.web.urls")),
]

handler404 = "leaderboard.web.errors.not_found"
handler500 = "leaderboard.web.errors.server_error"

"""Installs Django's admin with this project's own admin site."""

from django.contrib.admin.apps import AdminConfig


class StaffAdminConfig(AdminConfig):
    default_site = "leaderboard.web.staff.admin_site.StaffAdminSite"

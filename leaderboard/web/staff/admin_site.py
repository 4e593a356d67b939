"""Defines the project's subclass of Django's AdminSite.

It cannot be in `leaderboard.admin`, because the modules there need the site while they are being imported.
"""

from typing import Any

from django.contrib import admin
from django.utils.decorators import method_decorator

from leaderboard.web.staff.access import carrying_out_once, showing_errors
from leaderboard.web.turns import checking_passwords_in_turn


@method_decorator(checking_passwords_in_turn, name="login")
class StaffAdminSite(admin.AdminSite):
    """Makes the admin handle a form only once if it is sent twice, and show a LeaderboardError on a page."""

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        guarded_view: Any = showing_errors(carrying_out_once(view))
        return super().admin_view(guarded_view, cacheable)

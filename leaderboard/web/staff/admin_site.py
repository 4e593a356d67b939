"""Defines the AdminSite. It is outside `leaderboard.admin`, whose modules need it as they are imported."""

from typing import Any

from django.contrib import admin
from django.utils.decorators import method_decorator

from leaderboard.web.staff.access import carrying_out_once, showing_errors
from leaderboard.web.turns import checking_passwords_in_turn


@method_decorator(checking_passwords_in_turn, name="login")
class StaffAdminSite(admin.AdminSite):
    """Carries out each form once and shows its errors, as the staff pages do."""

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        guarded_view: Any = showing_errors(carrying_out_once(view))
        return super().admin_view(guarded_view, cacheable)

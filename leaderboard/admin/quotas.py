"""Lets staff change quotas, which limit how much a team may use: the site's defaults, and a team's own."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.shortcuts import redirect

from leaderboard.admin.base import OpenToStaff, StaffAdmin
from leaderboard.models import SiteQuotas, TeamQuotas


@admin.register(SiteQuotas)
class SiteQuotasAdmin(StaffAdmin):
    has_add_permission = StaffAdmin.deny_permission
    has_delete_permission = StaffAdmin.deny_permission

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """Redirects from the list page to the edit form, because the site has only one row of quotas."""
        return redirect("admin:leaderboard_sitequotas_change", SiteQuotas.current().pk)

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> SiteQuotas:
        return SiteQuotas.current()


class TeamQuotasInline(OpenToStaff, admin.StackedInline):  # type: ignore[type-arg]
    model = TeamQuotas
    can_delete = False

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if not db_field.is_relation:
            default = getattr(SiteQuotas.current(), db_field.name)
            options["help_text"] = f"Leave it blank for the site’s default, which is {default:,}."
        return super().formfield_for_dbfield(db_field, request, **options)

"""Lets staff rename a team, and remove its members. People join by invitation."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from leaderboard.admin.base import OpenToStaff, StaffAdmin
from leaderboard.admin.quotas import TeamQuotasInline
from leaderboard.models import Membership, Team


class MembershipInline(OpenToStaff, admin.TabularInline):  # type: ignore[type-arg]
    model = Membership
    verbose_name = "member"
    fields = ["user"]
    readonly_fields = ["user"]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Team)
class TeamAdmin(StaffAdmin):
    list_display = ["name", "slug", "created"]
    readonly_fields = ["slug"]
    inlines = [MembershipInline, TeamQuotasInline]
    has_add_permission = StaffAdmin.deny_permission

    def why_not_delete(self, obj: Team) -> str | None:
        if obj.uploads.exists():
            return f"{obj} has uploads. To shut the team out, remove its members instead."
        return None

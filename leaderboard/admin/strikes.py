"""Lets staff list the active strikes and undo them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from leaderboard.actions.strikes import unstrike
from leaderboard.admin.base import StaffAdmin
from leaderboard.models import Strike


@admin.register(Strike)
class StrikeAdmin(StaffAdmin):
    """Lists the active strikes. Deleting one makes its test count again."""

    list_display = ["test", "task", "in_registry", "explanation", "created"]
    list_filter = ["in_registry", ("task", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["task"]
    search_fields = ["test", "task__id", "reason"]
    has_change_permission = StaffAdmin.deny_permission

    def get_queryset(self, request: HttpRequest) -> QuerySet[Strike]:
        return Strike.objects.active()

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # A strike is added on the staff page instead, because that page previews which runs would change.
        return redirect("staff:strikes")

    def describe_deletion(self, obj: Strike) -> str:
        return f"The strike on {obj.test}, which will count again"

    def delete_model(self, request: HttpRequest, obj: Strike) -> None:
        _undo([obj])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Strike]) -> None:
        _undo(queryset)


def _undo(strikes: Iterable[Strike]) -> None:
    tests_by_task = defaultdict(list)
    for strike in strikes:
        tests_by_task[strike.task_id].append(strike.test)
    unstrike(tests_by_task, "An admin deleted the strike.")

"""Defines the base classes of the model admins, and shows an action's errors on their forms."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest

from leaderboard.actions.transactions import write_transaction
from leaderboard.admin.stale_forms import RefusesStaleForms
from leaderboard.core.errors import LeaderboardError


@contextmanager
def errors_on_form(form: forms.BaseForm) -> Iterator[None]:
    """Catches a LeaderboardError, and shows each problem beside its field, or else above the form."""
    try:
        yield
    except LeaderboardError as error:
        for problem in error.problems:
            field = problem.field if problem.field in form.fields else None
            form.add_error(field, forms.ValidationError(problem.page_text, code=problem.code))


class OpenToStaff:
    """A mixin for Django's admin that gives every permission to all staff, as the other staff pages do."""

    def _is_staff(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_active and request.user.is_staff

    has_module_permission = _is_staff
    has_view_permission = _is_staff
    has_add_permission = _is_staff
    has_change_permission = _is_staff
    has_delete_permission = _is_staff


class StaffAdmin(OpenToStaff, RefusesStaleForms):
    """The base class of this site's model admins."""

    def deny_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Returns False, to deny a permission to everyone.

        A subclass uses it like this: `has_add_permission = StaffAdmin.deny_permission`.
        """
        return False

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        """Returns the fields of an object's page. A read-only page shows the columns of the list page."""
        if self.has_change_permission(request, obj):
            return super().get_fields(request, obj)
        return self.list_display

    def why_not_delete(self, obj: Any) -> str | None:
        """Returns the reason why the object cannot be deleted, or None if it can."""
        return None

    def describe_deletion(self, obj: Any) -> str:
        """Returns the object's line on the page that asks to confirm a deletion."""
        return str(obj)

    def get_deleted_objects(self, objs: Iterable[Any], request: HttpRequest) -> Any:
        """Gives the page that confirms a deletion one line for each object.

        Django's own method lists every related row too, which for a run is every result of every revision.
        Each reason from `why_not_delete` is returned as a protected object, so Django refuses the deletion.
        """
        self.ask_again_if_stale(objs, request)
        descriptions = []
        refusals = []
        for obj in objs:
            descriptions.append(self.describe_deletion(obj))
            refusal = self.why_not_delete(obj)
            if refusal:
                refusals.append(refusal)
        count_by_model = {self.opts.verbose_name_plural: len(descriptions)}
        missing_permissions: set[str] = set()
        return descriptions, count_by_model, missing_permissions, refusals

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        """Calls `delete_model` on each object, because a bulk deletion would bypass `leaderboard.actions`."""
        with write_transaction():
            for obj in queryset:
                self.delete_model(request, obj)

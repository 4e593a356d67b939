from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError

if TYPE_CHECKING:
    _Base = admin.ModelAdmin[Any]
else:
    _Base = admin.ModelAdmin


@contextmanager
def errors_on_form(form: forms.BaseForm) -> Iterator[None]:
    """Shows each problem that the block raises beside its field, or above the form if it has none."""
    try:
        yield
    except LeaderboardError as error:
        for problem in error.problems:
            field = problem.field if problem.field in form.fields else None
            form.add_error(field, forms.ValidationError(problem.on_page, code=problem.code))


class OpenToStaff:
    """Open to all staff, as the site's own staff pages are."""

    def _is_staff(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_active and request.user.is_staff

    has_module_permission = has_view_permission = has_add_permission = _is_staff
    has_change_permission = has_delete_permission = _is_staff


class StaffAdmin(OpenToStaff, _Base):
    def never(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        editable = self.has_change_permission(request, obj)
        return super().get_fields(request, obj) if editable else self.list_display

    def obstacle(self, obj: Any) -> str | None:
        """Why this cannot be deleted."""
        return None

    def deletion(self, obj: Any) -> str:
        return str(obj)

    def get_deleted_objects(self, objs: Iterable[Any], request: HttpRequest) -> Any:
        # Django would list every result of every revision.
        chosen = list(objs)
        obstacles = [obstacle for obj in chosen if (obstacle := self.obstacle(obj))]
        return (
            list(map(self.deletion, chosen)),
            {self.opts.verbose_name_plural: len(chosen)},
            set(),
            obstacles,
        )

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        with write_transaction():
            for obj in queryset:
                self.delete_model(request, obj)

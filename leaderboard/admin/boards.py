import re
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from leaderboard.actions import boards
from leaderboard.admin.base import StaffAdmin, errors_on_form
from leaderboard.formats.submission import MAX_NAMED_TASKS, name_unknown_task
from leaderboard.models import Board, Task
from leaderboard.models.boards import OFFICIAL
from leaderboard.models.tasks import StoredCatalogue, language_name


class BoardForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean(self) -> None:
        with errors_on_form(self):
            boards.check_visibility(self.instance, public=self.cleaned_data["public"])


class NewBoardForm(forms.ModelForm):  # type: ignore[type-arg]
    language = forms.ChoiceField(required=False, choices=lambda: _values("language", language_name))
    difficulty = forms.ChoiceField(required=False, choices=lambda: _values("difficulty", str))
    listed = forms.CharField(
        label="Or these tasks",
        required=False,
        widget=forms.Textarea,
        help_text="Ids, parted by lines, commas or spaces. With the filters too, a task must meet both.",
    )

    def clean(self) -> None:
        filters = {
            name: value for name in ("language", "difficulty") if (value := self.cleaned_data.get(name))
        }
        pasted = set(re.findall(r"[^\s,;\"'`\[\]]+", self.cleaned_data.get("listed", ""))) - {"-", "*"}
        catalogue = StoredCatalogue()
        unknown = sorted(pasted - set(catalogue))
        if unknown:
            raise forms.ValidationError({"listed": _unknown_task_errors(unknown, catalogue)})
        chosen = Task.objects.filter(pk__in=pasted) if pasted else Task.objects.filter(boards=OFFICIAL)
        self.chosen = list(chosen.filter(**filters).values_list("id", flat=True))
        if not self.chosen or not (pasted or filters):
            raise forms.ValidationError("Choose a filter or paste a list that leaves at least one task.")


def _unknown_task_errors(unknown: list[str], catalogue: StoredCatalogue) -> list[str]:
    named = unknown[:MAX_NAMED_TASKS]
    errors = [f"This is an unknown task {name_unknown_task(task, catalogue)}" for task in named]
    if len(unknown) > len(named):
        errors.append(f"{len(unknown) - len(named):,} more tasks are unknown.")
    return errors


def _values(column: str, label: Callable[[str], str]) -> list[tuple[str, str]]:
    found = sorted(set(Task.objects.filter(boards=OFFICIAL).values_list(column, flat=True)) - {""})
    return [("", "Any"), *((value, label(value)) for value in found)]


@admin.register(Board)
class BoardAdmin(StaffAdmin):
    list_display = ["slug", "name", "public", "simulated", "task_count"]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        return super().get_form(
            request, obj, change, **{**options, "form": BoardForm if obj else NewBoardForm}
        )

    def get_fields(self, request: HttpRequest, obj: Board | None = None) -> Any:
        return [
            "slug",
            "name",
            "description",
            "public",
            *(["task_count"] if obj else ["language", "difficulty", "listed"]),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Board | None = None) -> Any:
        return ["slug", "task_count"] if obj else []

    @admin.display(description="Tasks")
    def task_count(self, board: Board) -> int:
        return board.tasks.count()

    def save_model(self, request: HttpRequest, obj: Board, form: Any, change: bool) -> None:
        if change:
            boards.save_board(obj)
        else:
            boards.create_board(obj, form.chosen)

    def obstacle(self, obj: Board) -> str | None:
        return boards.why_not_delete(obj)

    def deletion(self, obj: Board) -> str:
        return f"{obj}, with its simulated runs" if obj.simulated else str(obj)

    def delete_model(self, request: HttpRequest, obj: Board) -> None:
        boards.delete_board(obj)

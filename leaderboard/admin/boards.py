"""Lets staff make a board from a choice of tasks, and edit or delete it."""

import re
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from leaderboard.actions import boards
from leaderboard.admin.base import StaffAdmin, errors_on_form
from leaderboard.core.languages import language_name
from leaderboard.formats.submission import MAX_NAMED_TASKS, describe_unknown_task
from leaderboard.models import Board, Task
from leaderboard.models.boards import OFFICIAL
from leaderboard.models.tasks import StoredCatalogue

# A pasted list may come from JSON, YAML or Markdown, so this pattern for a task's id leaves out the
# punctuation of those formats.
_PASTED_WORD = re.compile(r"[^\s,;\"'`\[\]]+")
_LIST_BULLETS = {"-", "*"}


class EditBoardForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean(self) -> None:
        with errors_on_form(self):
            boards.check_visibility(self.instance, public=self.cleaned_data["public"])


class NewBoardForm(forms.ModelForm):  # type: ignore[type-arg]
    """The form for a new board. Once it is valid, `task_ids` holds the ids of the tasks that were chosen."""

    language = forms.ChoiceField(required=False, choices=lambda: _filter_choices("language", language_name))
    difficulty = forms.ChoiceField(required=False, choices=lambda: _filter_choices("difficulty", str))
    # `listed` is the text in which the admin pastes task ids.
    listed = forms.CharField(
        label="Or these tasks",
        required=False,
        widget=forms.Textarea,
        help_text="Task ids, separated by lines, commas or spaces. If you also choose a language or a "
        "difficulty, only the listed tasks that have it are used.",
    )

    def clean(self) -> None:
        filters = {}
        for column in ("language", "difficulty"):
            if self.cleaned_data.get(column):
                filters[column] = self.cleaned_data[column]
        pasted_ids = _pasted_task_ids(self.cleaned_data.get("listed", ""))
        _check_tasks_exist(pasted_ids)

        tasks = Task.objects.filter(pk__in=pasted_ids) if pasted_ids else Task.objects.filter(boards=OFFICIAL)
        self.task_ids = list(tasks.filter(**filters).values_list("id", flat=True))
        made_a_choice = bool(pasted_ids or filters)
        if not made_a_choice or not self.task_ids:
            raise forms.ValidationError("Choose a filter or paste a list that leaves at least one task.")


def _pasted_task_ids(text: str) -> set[str]:
    return set(_PASTED_WORD.findall(text)) - _LIST_BULLETS


def _check_tasks_exist(task_ids: set[str]) -> None:
    """Raises a ValidationError that names the first few of the ids that are not in the catalogue."""
    catalogue = StoredCatalogue()
    unknown_ids = sorted(task_ids - set(catalogue))
    if not unknown_ids:
        return
    errors = [
        f"This is an unknown task {describe_unknown_task(task_id, catalogue)}"
        for task_id in unknown_ids[:MAX_NAMED_TASKS]
    ]
    if len(unknown_ids) > MAX_NAMED_TASKS:
        errors.append(f"{len(unknown_ids) - MAX_NAMED_TASKS:,} more tasks are unknown.")
    raise forms.ValidationError({"listed": errors})


def _filter_choices(column: str, label_of: Callable[[str], str]) -> list[tuple[str, str]]:
    """Returns a menu's choices: "Any", and then each value that the official tasks have in the column."""
    values = set(Task.objects.filter(boards=OFFICIAL).values_list(column, flat=True))
    choices = [(value, label_of(value)) for value in sorted(values - {""})]
    return [("", "Any"), *choices]


@admin.register(Board)
class BoardAdmin(StaffAdmin):
    list_display = ["slug", "name", "public", "simulated", "task_count"]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        options["form"] = EditBoardForm if obj else NewBoardForm
        return super().get_form(request, obj, change, **options)

    def get_fields(self, request: HttpRequest, obj: Board | None = None) -> Any:
        # A board's tasks are chosen once, when it is made.
        task_fields = ["feedback", "task_count"] if obj else ["language", "difficulty", "listed"]
        return ["slug", "name", "description", "public", *task_fields]

    def get_readonly_fields(self, request: HttpRequest, obj: Board | None = None) -> Any:
        return ["slug", "task_count"] if obj else []

    @admin.display(description="Tasks")
    def task_count(self, board: Board) -> int:
        return board.tasks.count()

    def save_model(self, request: HttpRequest, obj: Board, form: Any, change: bool) -> None:
        if change:
            boards.save_board(obj)
        else:
            boards.create_board(obj, form.task_ids)

    def why_not_delete(self, obj: Board) -> str | None:
        return boards.why_not_delete(obj)

    def describe_deletion(self, obj: Board) -> str:
        return f"{obj}, with its simulated runs" if obj.simulated else str(obj)

    def delete_model(self, request: HttpRequest, obj: Board) -> None:
        boards.delete_board(obj)

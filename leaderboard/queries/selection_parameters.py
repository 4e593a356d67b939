"""Reads a selection from a query string, for its page and the API alike, and builds its URL.

A selection is a ranking on tasks that a reader chooses, with an optional ceiling on cost.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django import forms
from django.http import QueryDict
from django.urls import reverse

from leaderboard.core.display import first_few, shortened
from leaderboard.core.names import most_similar_name, one_line
from leaderboard.models import Board, Run, Task
from leaderboard.models.fields import Viewer
from leaderboard.queries.draft_parameters import DraftIds, find_drafts
from leaderboard.queries.filtering import AnyText, InvalidQueryError, OneOf, Parameters
from leaderboard.queries.listings import CATEGORY_HELP, TASK_SEARCH_HELP, RowListing, TaskListing
from leaderboard.queries.lookups import current_run_id
from leaderboard.queries.selection import Selection, rank_selection
from leaderboard.queries.standings import standings
from leaderboard.queries.tasks import task_summaries

# These parameters choose tasks just as they do on the list of tasks.
TASK_FILTERS = ("search", "category", "language", "difficulty")

_MAX_ID_LENGTH_IN_ERROR = 100
# Mail and chat programs cut off a URL that is longer than this. Proxies refuse one at about 8,000 characters.
_MAX_ADDRESS_LENGTH = 2000


class _Ids(forms.CharField):
    """Takes a set of ids, separated by commas or given by repeating the parameter, as tick boxes do."""

    widget = forms.MultipleHiddenInput

    def clean(self, value: Any) -> Any:
        return _split_ids(super().clean(",".join(value or ())))


def _split_ids(comma_separated: str) -> set[str]:
    return {text.strip() for text in comma_separated.split(",")} - {""}


class SelectionParameters(Parameters):
    """Reads which tasks are chosen, the ceiling on cost, and the order of the rows.

    A task is chosen only if it matches all of the parameters about tasks that are given.
    """

    tasks = _Ids(required=False, help_text="Task ids, separated by commas. By default, all of the board's.")
    attempted_by = forms.CharField(
        required=False, help_text="A run's id. Only the tasks that this run attempted are chosen."
    )
    search = AnyText(TASK_SEARCH_HELP)
    category = AnyText(CATEGORY_HELP)
    language = AnyText("The original program's language.")
    difficulty = AnyText("easy, medium, hard or unrated.")
    max_cost = forms.FloatField(
        required=False,
        min_value=0,
        help_text="The most that a row may cost per chosen task, on average, in dollars.",
    )
    draft = DraftIds()
    ordering = OneOf(
        [f"{sign}{column}" for column in RowListing.columns for sign in ("", "-")],
        "The column to sort the rows by. A leading minus reverses the order. Unknown values come last.",
    )

    def selection(self, viewer: Viewer, board: Board) -> Selection:
        """Returns the ranking that the parameters ask for, or raises InvalidQueryError for an unknown id."""
        drafts = self.drafts(viewer, board)
        tasks = self._chosen_tasks(viewer, board, drafts)
        selection = rank_selection(board, tasks, self.cleaned_data["max_cost"], drafts)
        return replace(selection, ranked_rows=self.row_listing().apply(selection.ranked_rows))

    def drafts(self, viewer: Viewer, board: Board) -> list[Run]:
        """Returns the drafts to rank: those that `draft` names, and `attempted_by` if that is a draft."""
        return find_drafts(viewer, [*self.cleaned_data["draft"], self.cleaned_data["attempted_by"]], board)

    def row_listing(self) -> RowListing:
        """Returns the listing that sorts the rows.

        It is not given `search`, which would filter the rows. In a selection, `search` chooses tasks.
        """
        return RowListing.from_query({"ordering": self.cleaned_data["ordering"]})

    def _chosen_tasks(self, viewer: Viewer, board: Board, drafts: list[Run]) -> list[Task]:
        summaries = task_summaries(board)
        task_listing = TaskListing.from_query({name: self.cleaned_data[name] for name in TASK_FILTERS})
        tasks = [summary.task for summary in task_listing.apply(summaries)]

        named_ids = self.cleaned_data["tasks"]
        if named_ids:
            _check_tasks_exist(named_ids, {summary.task.id for summary in summaries}, board)
            tasks = [task for task in tasks if task.id in named_ids]
        if self.cleaned_data["attempted_by"]:
            run = _run_with_task_scores(viewer, self.cleaned_data["attempted_by"], board, drafts)
            attempted_ids = set(run.revision.results.exclude(score=None).values_list("task", flat=True))
            tasks = [task for task in tasks if task.id in attempted_ids]
        return tasks


def named_task_ids(query: QueryDict) -> set[str]:
    """Returns the ids in the parameter `tasks`, without checking that there are such tasks."""
    return _split_ids(",".join(query.getlist("tasks")))


def only_parameters(query: QueryDict, names: Iterable[str]) -> QueryDict:
    """Returns a copy of the query with only the parameters in `names`, and without blank values."""
    filtered_query = QueryDict(mutable=True)
    for name in names:
        filtered_query.setlist(name, [value for value in query.getlist(name) if value])
    return filtered_query


def attempted_tasks_url(run: Run, attempted_ids: list[str], board: Board) -> str:
    """Returns the page that ranks every run on the tasks that one run attempted.

    The URL lists the tasks, so that it keeps its meaning even if the run changes or is withdrawn. If that
    makes it too long, it names the run instead.
    """
    path = reverse("selection", args=[board.slug])
    url = f"{path}?tasks={','.join(attempted_ids)}"
    if run.draft:
        url += f"&draft={run.id}"
    return url if len(url) <= _MAX_ADDRESS_LENGTH else f"{path}?attempted_by={run.id}"


def _check_tasks_exist(named_ids: set[str], board_task_ids: set[str], board: Board) -> None:
    unknown_ids = sorted(named_ids - board_task_ids)
    if not unknown_ids:
        return
    quoted_ids = [_quoted(task_id) for task_id in unknown_ids]
    message = f"The board {board.slug} has no task {first_few(quoted_ids)}."
    suggestion = most_similar_name(unknown_ids[0][:_MAX_ID_LENGTH_IN_ERROR], sorted(board_task_ids))
    if suggestion:
        message += f" Did you mean {suggestion}?"
    raise InvalidQueryError({"tasks": [message]})


def _run_with_task_scores(viewer: Viewer, run_id: str, board: Board, drafts: list[Run]) -> Run:
    current_id = current_run_id(viewer, run_id)
    public_runs = [scored_run.run for scored_run in standings(board).scored_runs]
    for run in public_runs + drafts:
        if run.id == current_id and run.revision.has_task_scores:
            return run
    message = f"The board {board.slug} has no run {_quoted(run_id)} with task scores."
    raise InvalidQueryError({"attempted_by": [message]})


def _quoted(text: str) -> str:
    return f"“{shortened(one_line(text), _MAX_ID_LENGTH_IN_ERROR)}”"

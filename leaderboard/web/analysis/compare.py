"""Serves the page that compares two rows of a board.

A "value" here is the text that names a row in a URL or a menu: a run's id, or `mean:<configuration's slug>`.
"""

from itertools import combinations, pairwise
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from leaderboard.core.display import first_few, shortened
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import MAX_LENGTH, is_id, one_line
from leaderboard.models import Board, Run
from leaderboard.models.fields import Viewer
from leaderboard.queries.analysis.comparison import compare
from leaderboard.queries.analysis.differing_tests import differing_tests
from leaderboard.queries.analysis.left_out import headline_rows_of_larger_boards
from leaderboard.queries.analysis.row_pairs import (
    RowChoice,
    RowPair,
    find_requested_side,
    find_row_pair,
    row_choices_on,
)
from leaderboard.queries.behaviour.across_runs import paired_behaviour
from leaderboard.queries.draft_parameters import find_drafts
from leaderboard.queries.drafts import other_drafts_of_same_owners
from leaderboard.queries.links import comparison_url, task_url
from leaderboard.queries.lookups import current_run_id, find_board, find_task
from leaderboard.web.analysis.tabs import render_tab
from leaderboard.web.pages import public_page

# The page suggests pairs from the rows that a reader ticked on the ranking. With more rows than this, it
# pairs each only with the next one down.
_MAX_ROWS_FOR_ALL_PAIRS = 5
# A notice names the chosen rows that the board has no scores for. It names at most this many.
_MAX_NAMED_ABSENT_ROWS = 3


class _Menu(NamedTuple):
    """The drop-down menu in which a reader chooses one of the two rows."""

    parameter: str
    label: str
    selected_value: str


@public_page
def compare_page(request: HttpRequest) -> HttpResponse:
    """Compares the rows `?a=` and `?b=`. Rows that are ticked on the ranking arrive as `?run=` instead."""
    board_slug = request.GET.get("board")
    ticked_values = list(dict.fromkeys(filter(None, request.GET.getlist("run"))))
    if len(ticked_values) == 2:
        return redirect(comparison_url(ticked_values[0], ticked_values[1], board_slug))

    board = find_board(request.user, board_slug)
    values = ticked_values or [request.GET.get("a", "").strip(), request.GET.get("b", "").strip()]
    context: dict[str, Any] = {"json_url": None, "ticked_count": len(ticked_values)}
    if ticked_values or not all(values):
        # Two rows are not chosen yet, so only the menus are shown. Their options are current run ids, so any
        # former id is replaced by the current one.
        values[:2] = [current_run_id(request.user, value) for value in values[:2]]
    else:
        # `find_requested_side` is called only to raise a 404 for an unknown run. Any other problem, such as
        # a run that this board lacks, is shown as a notice on the page.
        for value in values:
            find_requested_side(request.user, value)
        try:
            pair = find_row_pair(request.user, values[0], values[1], board_slug)
        except LeaderboardError as error:
            context["problem"] = str(error)
            context["pair_elsewhere"] = _pair_on_own_board(request, values)
        else:
            board = pair.board
            context = _comparison_context(request, pair)
            values = [pair.a.id_in_urls, pair.b.id_in_urls]
    # If the URL names a draft, the menus also offer the other drafts of that draft's owner.
    drafts = find_drafts(request.user, [*values, *request.GET.getlist("draft")], board, skip_absent=True)
    offered_drafts = drafts + other_drafts_of_same_owners(request.user, drafts, board)
    context["drafts"] = drafts
    choosing_context = _choosing_context(request.user, board, values, offered_drafts)
    return render_tab(request, "compare", board, choosing_context | context)


def _pair_on_own_board(request: HttpRequest, values: list[str]) -> RowPair | None:
    """Finds the two rows on the board that one of them was run on, or returns None if it cannot.

    The page offers this comparison when the rows cannot be compared on the board that was asked for.
    """
    try:
        return find_row_pair(request.user, values[0], values[1], board_slug=None)
    except LeaderboardError:
        return None


def _choosing_context(viewer: Viewer, board: Board, values: list[str], drafts: list[Run]) -> dict[str, Any]:
    """Returns the menus, and pairs to suggest. `values` name the rows that the reader has chosen so far."""
    choices = row_choices_on(board, drafts)
    offered_values = {choice.value for choice in choices}
    absent_values = [value for value in dict.fromkeys(values) if value and value not in offered_values]
    # Only the first few are named, because the URL may hold any number of values and each name takes a query.
    names = [_name_of(viewer, value) for value in absent_values[:_MAX_NAMED_ABSENT_ROWS]]
    absent_names = first_few(names + absent_values[_MAX_NAMED_ABSENT_ROWS:], _MAX_NAMED_ABSENT_ROWS)
    return {
        "choices": choices,
        "menus": [
            _Menu(parameter="a", label="First", selected_value=values[0]),
            _Menu(parameter="b", label="Second", selected_value=values[1] if len(values) > 1 else ""),
        ],
        "absent_names": absent_names,
        "suggested_pairs": _suggested_pairs(choices, set(values)),
        "left_out": headline_rows_of_larger_boards(board),
    }


def _name_of(viewer: Viewer, value: str) -> str:
    """Returns the name of the model that a value stands for, or the value itself if it names nothing."""
    try:
        return str(find_requested_side(viewer, value).configuration)
    except LeaderboardError:
        return shortened(one_line(value), MAX_LENGTH)


def _suggested_pairs(choices: list[RowChoice], chosen_values: set[str]) -> list[tuple[RowChoice, RowChoice]]:
    """Returns pairs of rows to suggest for comparison. Several chosen rows are paired with each other.

    A single chosen row is paired with the top row, and with the rows just above and below itself. If no row
    is chosen, the top row is paired with the second.
    """
    chosen = [choice for choice in choices if choice.value in chosen_values]
    if len(chosen) > _MAX_ROWS_FOR_ALL_PAIRS:
        return list(pairwise(chosen))
    if len(chosen) > 1:
        return list(combinations(chosen, 2))
    if not choices:
        return []

    first_of_pair = chosen[0] if chosen else choices[0]
    # A configuration with several runs has a choice for their mean, followed by one for each run. Only the
    # first choice of each configuration is kept, so that `rivals` has one for each row of the ranking.
    rivals: dict[str, RowChoice] = {}
    for choice in choices:
        rivals.setdefault(choice.row.configuration.slug, choice)
    place = list(rivals).index(first_of_pair.row.configuration.slug)
    return [
        (first_of_pair, rival)
        for rival_place, rival in enumerate(rivals.values())
        if rival_place != place and (rival_place == 0 or abs(rival_place - place) == 1)
    ]


def _comparison_context(request: HttpRequest, pair: RowPair) -> dict[str, Any]:
    comparison = compare(pair)
    context: dict[str, Any] = {"comparison": comparison, "pair": pair}
    task_id = request.GET.get("task")
    if task_id:
        context |= _task_context(request, pair, task_id)
    if not comparison.paired:
        return context
    if pair.run_a and pair.run_b:
        context["behaviour"] = paired_behaviour(pair.run_a, pair.run_b, pair.board)

    # plotly is slow to import, so the chart's module is imported only when a chart is needed.
    from leaderboard.web.charts.comparison import comparison_chart

    page_url = comparison_url(pair.a.id_in_urls, pair.b.id_in_urls, pair.board.slug)

    def url_of_task(task_id: str) -> str:
        """Returns the page of the tests that differ, or the task's page if either row is a mean of runs."""
        if pair.run_a and pair.run_b:
            return f"{page_url}&task={task_id}#tests"
        return task_url(task_id, pair.board.slug)

    context["chart"] = comparison_chart(comparison, url_of_task)
    context["task_lines"] = [(scores, url_of_task(scores.task)) for scores in comparison.tasks]
    context["unattempted_by_first"] = sum(scores.a is None for scores in comparison.tasks)
    context["unattempted_by_second"] = sum(scores.b is None for scores in comparison.tasks)
    return context


def _task_context(request: HttpRequest, pair: RowPair, task_id: str) -> dict[str, Any]:
    task = pair.board.tasks.filter(pk=task_id).first() if is_id(task_id) else None
    if task is None:
        # An unknown task is a 404. A task of another board only gets a notice, because it stays in the URL
        # when a reader switches boards.
        task_of_other_board, _ = find_task(request.user, task_id)
        return {"problem": f"The task {task_of_other_board.id} is not on {pair.board.name}."}
    try:
        return {"differing_tests": differing_tests(pair, task)}
    except LeaderboardError as error:
        return {"problem": str(error)}

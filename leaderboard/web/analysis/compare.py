"""Serves the page that compares two runs, task by task."""

from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import urlencode

from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Board, Run
from leaderboard.queries.analysis.comparison import compare, differing_tests, find_comparable_runs
from leaderboard.queries.analysis.matrix import RowLabel, run_rows_with_task_scores
from leaderboard.queries.lookups import NotFoundError, current_run_id, find_board, find_task_on
from leaderboard.web.analysis.tabs import render_tab
from leaderboard.web.pages import public_page


class _RunMenu(NamedTuple):
    parameter: str
    label: str
    selected_run_id: str


@public_page
def compare_page(request: HttpRequest) -> HttpResponse:
    """Compares the runs `?a=` and `?b=`. Rows that are ticked on the ranking arrive as `?run=` instead."""
    board_slug = request.GET.get("board")
    ticked_run_ids = request.GET.getlist("run")
    if len(ticked_run_ids) == 2:
        return redirect(_comparison_url(request, ticked_run_ids[0], ticked_run_ids[1], board_slug))

    first_run_id = _selected_run_id(request, "a", tick_index=0)
    second_run_id = _selected_run_id(request, "b", tick_index=1)
    board = find_board(request.user, board_slug)
    context: dict[str, Any] = {}
    if ticked_run_ids:
        context["problem"] = "Pick two runs."
    elif first_run_id and second_run_id:
        try:
            first_run, second_run, board = find_comparable_runs(
                request.user, first_run_id, second_run_id, board_slug
            )
            context = _comparison_context(request, first_run, second_run, board)
        except NotFoundError:
            # An unknown run or task is a 404. Any other problem is shown under the menus.
            raise
        except LeaderboardError as error:
            context["problem"] = str(error)

    if "comparison" not in context:
        context["json_url"] = None
        # The runs may not have been looked up, which redirects a former id. The menus need the current ids.
        first_run_id = current_run_id(request.user, first_run_id)
        second_run_id = current_run_id(request.user, second_run_id)
    context["run_menus"] = [
        _RunMenu(parameter="a", label="First run", selected_run_id=first_run_id),
        _RunMenu(parameter="b", label="Second run", selected_run_id=second_run_id),
    ]
    context["comparable_runs"] = [RowLabel.from_row(row, board) for row in run_rows_with_task_scores(board)]
    return render_tab(request, "compare", board, context)


def _selected_run_id(request: HttpRequest, parameter: str, tick_index: int) -> str:
    """Returns the id that a run menu shows, or "" if there is none.

    It is the value of `parameter`, which is "a" or "b", or else the `?run=` value at `tick_index`.
    """
    run_id = request.GET.get(parameter)
    if run_id:
        return run_id
    ticked_run_ids = request.GET.getlist("run")
    return ticked_run_ids[tick_index] if tick_index < len(ticked_run_ids) else ""


def _comparison_url(
    request: HttpRequest, first_run_id: str, second_run_id: str, board_slug: str | None
) -> str:
    query = {"a": first_run_id, "b": second_run_id}
    if board_slug:
        query["board"] = board_slug
    return f"{request.path}?{urlencode(query)}"


def _comparison_context(
    request: HttpRequest, first_run: Run, second_run: Run, board: Board
) -> dict[str, Any]:
    # plotly is slow to import, so the chart's module is imported only when a chart is needed.
    from leaderboard.web.charts.comparison import comparison_chart

    comparison = compare(first_run, second_run, board)
    comparison_url = _comparison_url(request, first_run.id, second_run.id, board.slug)
    context: dict[str, Any] = {
        "comparison": comparison,
        "comparison_url": comparison_url,
        "chart": comparison_chart(comparison, comparison_url),
        "first_run": first_run,
        "second_run": second_run,
    }
    task_id = request.GET.get("task")
    if task_id:
        context["differing_tests"] = differing_tests(first_run, second_run, find_task_on(board, task_id))
    return context

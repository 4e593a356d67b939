"""Serves the page that shows, step by step, how an agent worked on a task."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.queries.lookups import find_run, find_task_on
from leaderboard.queries.trajectories import trajectory_of
from leaderboard.web.pages import public_page

_STEPS_PER_PAGE = 25
# A `?step=` with more digits than this is ignored unparsed, because int() raises on a very long number.
_MAX_STEP_DIGITS = 8


@public_page
def trajectory_page(request: HttpRequest, run_id: str, task_id: str) -> HttpResponse:
    """Shows one page of a trajectory's steps.

    `?step=` picks the page that has that step, so that a link to a step outlives a change of page size.
    """
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    task = find_task_on(board, task_id)
    trajectory = trajectory_of(run, task)
    steps = trajectory.steps if trajectory else []
    page_number = request.GET.get("page") or _page_number_of_step(request.GET.get("step", ""))
    context = {
        "run": run,
        "board": board,
        "task": task,
        "trajectory": trajectory,
        "page": Paginator(steps, _STEPS_PER_PAGE).get_page(page_number),
    }
    return render(request, "trajectory.html", context)


def _page_number_of_step(step_text: str) -> int:
    """Returns the number of the page that has the step, or 1 if the text is not a step's number."""
    is_number = step_text.isascii() and step_text.isdigit() and len(step_text) <= _MAX_STEP_DIGITS
    if not is_number:
        return 1
    steps_before = max(int(step_text) - 1, 0)
    return steps_before // _STEPS_PER_PAGE + 1

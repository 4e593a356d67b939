"""Serves the page that shows, step by step, how an agent worked on a task."""

from bisect import bisect_left
from operator import attrgetter
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.behaviour.classes import CommandClass
from leaderboard.queries.filtering import TrueOrFalse
from leaderboard.queries.lookups import find_run, find_task_on
from leaderboard.queries.trajectories.loading import (
    LoadedTrajectory,
    UnreadableTrajectoryError,
    load_trajectory,
    result_with_trajectory,
)
from leaderboard.queries.trajectories.signals import signals_of, was_overconfident
from leaderboard.queries.trajectories.steps import (
    MAX_TEXT_LENGTH,
    StepFilters,
    cut_if_long,
    find_step,
    shown_step,
)
from leaderboard.queries.trajectories.strip import overview_strip_of
from leaderboard.web.pages import public_page

_STEPS_PER_PAGE = 25
# A `?step=` with more digits than this is ignored unparsed, because int() raises on a very long number.
_MAX_STEP_DIGITS = 8


class _PageParameters(StepFilters):
    whole = TrueOrFalse("Shows one thing alone and uncut: the step that `step` names, or else the prompt.")


@public_page
def trajectory_page(request: HttpRequest, run_id: str, task_id: str) -> HttpResponse:
    parameters = _PageParameters.from_query(request.GET)
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    task = find_task_on(board, task_id)
    result = result_with_trajectory(run, task)
    context: dict[str, Any] = {"run": run, "board": board, "task": task}
    try:
        loaded = load_trajectory(result.trajectory_blob)
    except UnreadableTrajectoryError as error:
        return render(request, "trajectory.html", context | {"reason": error.problem})

    trajectory = loaded.trajectory
    summary = loaded.summary
    whole = bool(parameters.cleaned_data["whole"])
    step_number = _step_number(request)
    # A reader who follows a link to a step and then turns the page has both `?step=` and `?page=` in the URL.
    # The step is then ignored.
    chosen_step = None if "page" in request.GET else step_number
    context |= {
        "trajectory": trajectory,
        "summary": summary,
        "strip": overview_strip_of(loaded),
        "class_counts": {member: summary.commands_by_class[member] for member in CommandClass}.items(),
        "signals": signals_of(summary),
        "overconfident": was_overconfident(summary, run, result),
        "filters": parameters,
        "search": parameters.cleaned_data["q"],
        "chosen_step": chosen_step,
        "lacks_chosen_step": chosen_step is not None and not 1 <= chosen_step <= len(trajectory.steps),
        "whole": whole,
        "prompt": trajectory.prompt if whole else cut_if_long(trajectory.prompt),
        "prompt_is_cut": not whole and len(trajectory.prompt) > MAX_TEXT_LENGTH,
    }
    if not whole:
        context |= _page_of_steps(request, loaded, parameters)
    elif step_number is not None:
        context["steps"] = [shown_step(find_step(loaded, step_number), loaded, whole=True)]
    return render(request, "trajectory.html", context)


def _page_of_steps(request: HttpRequest, loaded: LoadedTrajectory, filters: StepFilters) -> dict[str, Any]:
    """Returns the context for one page of steps: the page `?page=`, or else the one with the step `?step=`.

    Links to a step use `?step=`, so that they still work if the size of a page changes.
    """
    steps = filters.apply(loaded)
    steps_before = bisect_left(steps, _step_number(request) or 1, key=attrgetter("number"))
    page_number = request.GET.get("page") or steps_before // _STEPS_PER_PAGE + 1
    page = Paginator(steps, _STEPS_PER_PAGE).get_page(page_number)
    return {"page": page, "steps": [shown_step(step, loaded, whole=False) for step in page]}


def _step_number(request: HttpRequest) -> int | None:
    text = request.GET.get("step", "")
    is_number = text.isascii() and text.isdigit() and len(text) <= _MAX_STEP_DIGITS
    return int(text) if is_number else None

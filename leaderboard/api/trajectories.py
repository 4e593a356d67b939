"""Defines the API's route for a trajectory, which is the log of an agent's steps on one task."""

from dataclasses import dataclass

from django import forms
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api.base import RUNS_OWN_BOARD_HELP
from leaderboard.api.dataclass_views import DataclassView
from leaderboard.api.paging import Pagination
from leaderboard.queries.lookups import find_run, find_task_on
from leaderboard.queries.trajectories.loading import load_trajectory, result_with_trajectory
from leaderboard.queries.trajectories.signals import TrajectorySignal, signals_of, was_overconfident
from leaderboard.queries.trajectories.steps import (
    ShownStep,
    StepFilters,
    cut_if_long,
    find_step,
    shown_step,
)


@dataclass(frozen=True, kw_only=True)
class TrajectoryPage:
    """One page of a trajectory's steps. `count` is the number of steps on all of its pages.

    `exit_status` says how the agent's work ended, such as `Submitted`. `calls` counts its calls to the model.
    `omissions` has a sentence for each part of the trajectory that could not be read. `commands_by_class`
    counts the commands by what each is mainly for, such as `reading` or `writing`.

    `first_large_write_step` is the number of the first step in which a command wrote at least 2,000
    characters into the solution. It is null if no command did, or if an earlier write's size is unknown.
    `overconfident` says whether the agent submitted early and got a low score, and is null if that is not
    known.
    """

    prompt: str
    exit_status: str | None
    cost: float | None
    calls: int | None
    seconds: float | None
    time_limit_seconds: float | None
    omissions: list[str]
    commands_by_class: dict[str, int]
    signals: list[TrajectorySignal]
    first_large_write_step: int | None
    overconfident: bool | None
    count: int
    next: str | None
    previous: str | None
    results: list[ShownStep]


class TrajectoryParameters(StepFilters):
    step = forms.IntegerField(
        required=False,
        help_text="Gives only the step with this number. Long texts in that step and in the prompt "
        "are then given in full, instead of being shortened.",
    )


class GetTrajectory(DataclassView):
    """The agent's steps on a task, a page at a time. Choose the page with `page` and `page_size`."""

    answer_type = TrajectoryPage
    board_help = RUNS_OWN_BOARD_HELP
    parameters_class = TrajectoryParameters

    def get(self, request: Request, run_id: str, task_id: str) -> Response:
        parameters = TrajectoryParameters.from_query(request.query_params)
        run, board = find_run(request.user, run_id, self.board_slug)
        result = result_with_trajectory(run, find_task_on(board, task_id))
        loaded = load_trajectory(result.trajectory_blob)
        trajectory = loaded.trajectory

        step_number = parameters.cleaned_data["step"]
        gives_one_full_step = step_number is not None
        steps = [find_step(loaded, step_number)] if gives_one_full_step else parameters.apply(loaded)
        paginator = Pagination()
        steps_on_page = paginator.paginate_queryset(steps, request) or []
        page = TrajectoryPage(
            prompt=trajectory.prompt if gives_one_full_step else cut_if_long(trajectory.prompt),
            exit_status=trajectory.exit_status,
            cost=trajectory.cost,
            calls=trajectory.calls,
            seconds=trajectory.seconds,
            time_limit_seconds=trajectory.time_limit_seconds,
            omissions=trajectory.omissions,
            commands_by_class=loaded.summary.commands_by_class,
            signals=signals_of(loaded.summary),
            first_large_write_step=loaded.summary.first_large_write_step,
            overconfident=was_overconfident(loaded.summary, run, result),
            count=len(steps),
            next=paginator.get_next_link(),
            previous=paginator.get_previous_link(),
            results=[shown_step(step, loaded, whole=gives_one_full_step) for step in steps_on_page],
        )
        return self.answer(page, board)

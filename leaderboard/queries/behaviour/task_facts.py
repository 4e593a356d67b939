"""Joins a run's scores to what was derived from its files, task by task."""

from dataclasses import dataclass

from leaderboard.behaviour.summary import TrajectorySummary
from leaderboard.core.flags import FlagCode
from leaderboard.formats.solution_shape import SolutionShape
from leaderboard.models import Board, Run, Task
from leaderboard.queries.behaviour.analysed_files import (
    AnalysedFiles,
    analysed_solutions,
    analysed_trajectories,
)
from leaderboard.queries.results import run_results

_SECONDS_PER_HOUR = 3600


@dataclass(frozen=True, kw_only=True)
class TaskFacts:
    """All that the signals may use about one run on one task. None stands for what is not known."""

    task: Task
    score: float | None
    is_disqualified: bool
    trajectory: TrajectorySummary | None
    shape: SolutionShape | None
    # This is the limit that the run's configuration states.
    time_limit_seconds: float | None


@dataclass(frozen=True, kw_only=True)
class RunFiles:
    trajectories: AnalysedFiles[TrajectorySummary]
    solutions: AnalysedFiles[SolutionShape]
    tasks: list[TaskFacts]


def load_run_files(run: Run, board: Board) -> RunFiles:
    trajectories = analysed_trajectories(run.revision, board)
    solutions = analysed_solutions(run.revision, board)
    hours = run.configuration.time_limit_hours
    tasks = [
        TaskFacts(
            task=result.task,
            score=result.score,
            is_disqualified=any(flag.code is FlagCode.DISQUALIFIED for flag in result.flags),
            trajectory=trajectories.facts_by_task.get(result.task.id),
            shape=solutions.facts_by_task.get(result.task.id),
            time_limit_seconds=hours * _SECONDS_PER_HOUR if hours else None,
        )
        for result in run_results(run, board)
    ]
    return RunFiles(trajectories=trajectories, solutions=solutions, tasks=tasks)

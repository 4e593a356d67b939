"""Joins a run's score on each task to the stored analyses of its trajectory and its solution there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import msgspec
from django.db.models import OuterRef, Subquery

from leaderboard.behaviour.summary import TrajectorySummary
from leaderboard.core.flags import FlagCode
from leaderboard.formats.solution_shape import SolutionShape
from leaderboard.models import Board, FileAnalysis, Flag, Result, Run, Task
from leaderboard.models.analyses import RULES_VERSION
from leaderboard.queries.behaviour.analysed_files import (
    AnalysedFiles,
    analysed_solutions,
    analysed_trajectories,
)
from leaderboard.queries.results import run_results


@dataclass(frozen=True, kw_only=True)
class TaskFacts:
    """The facts from which a run's behaviour on one task is measured. None means that a fact is unknown."""

    task: Task
    score: float | None
    is_disqualified: bool
    trajectory: TrajectorySummary | None
    shape: SolutionShape | None
    # This is the agent's time limit for a task, as the run's configuration states it.
    time_limit_seconds: float | None


@dataclass(frozen=True, kw_only=True)
class RunAnalyses:
    """The analyses of a run's trajectories and solutions. `tasks` joins them to its score on each task."""

    trajectories: AnalysedFiles[TrajectorySummary]
    solutions: AnalysedFiles[SolutionShape]
    tasks: list[TaskFacts]


def load_run_analyses(run: Run, board: Board) -> RunAnalyses:
    """Returns the stored analyses of the run's files, with its score on each of the board's tasks."""
    trajectories = analysed_trajectories(run.revision, board)
    solutions = analysed_solutions(run.revision, board)
    tasks = [
        TaskFacts(
            task=result.task,
            score=result.score,
            is_disqualified=any(flag.code is FlagCode.DISQUALIFIED for flag in result.flags),
            trajectory=trajectories.facts_by_task.get(result.task.id),
            shape=solutions.facts_by_task.get(result.task.id),
            time_limit_seconds=run.configuration.time_limit_seconds,
        )
        for result in run_results(run, board)
    ]
    return RunAnalyses(trajectories=trajectories, solutions=solutions, tasks=tasks)


def task_facts_of_runs(runs: Sequence[Run], board: Board) -> Iterator[tuple[Run, list[TaskFacts]]]:
    """Yields each run with the facts of every task on which it has a result. Pass only published runs.

    A run is skipped if some of its files still wait for their analysis. One query streams all the results, so
    that neither the number of queries nor the memory grows with the runs.
    """
    run_by_revision = {run.revision_id: run for run in runs if run.revision.analysed_version == RULES_VERSION}
    task_by_id = {task.id: task for task in board.tasks.all()}
    disqualifications = Flag.objects.filter(revision__in=run_by_revision, code=FlagCode.DISQUALIFIED)
    disqualified = set(disqualifications.values_list("revision", "task"))
    results = Result.objects.filter(revision__in=run_by_revision, task__boards=board).annotate(
        summary=_facts_of_file(FileAnalysis.Kind.TRAJECTORY), shape=_facts_of_file(FileAnalysis.Kind.SOLUTION)
    )
    rows = results.order_by("revision").values_list("revision", "task", "score", "summary", "shape")
    for revision_id, rows_of_run in groupby(rows.iterator(), key=itemgetter(0)):
        run = run_by_revision[revision_id]
        tasks = [
            TaskFacts(
                task=task_by_id[task_id],
                score=score,
                is_disqualified=(revision_id, task_id) in disqualified,
                trajectory=msgspec.convert(summary, TrajectorySummary) if summary else None,
                shape=msgspec.convert(shape, SolutionShape) if shape else None,
                time_limit_seconds=run.configuration.time_limit_seconds,
            )
            for _, task_id, score, summary, shape in rows_of_run
        ]
        yield run, tasks


def _facts_of_file(kind: FileAnalysis.Kind) -> Subquery:
    """Returns a subquery for the stored analysis of a result's trajectory or solution, as `kind` says."""
    analyses = FileAnalysis.objects.current().filter(
        kind=kind, digest=OuterRef(f"{kind}_blob"), task=OuterRef("task")
    )
    return Subquery(analyses.values("facts"))

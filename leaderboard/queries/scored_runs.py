"""Computes runs' figures and flags over one board's tasks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Min, Q

from leaderboard.core.display import plural
from leaderboard.core.figures import Figures
from leaderboard.core.flags import Finding, FlagCode
from leaderboard.models import Board, Flag, Result, Run, Strike
from leaderboard.queries.disqualifications import (
    unapplied_disqualifications,
    unapplied_disqualifications_flag,
)
from leaderboard.queries.task_values import task_values


@dataclass(frozen=True)
class ScoredRun:
    """A run with its figures and flags over one board's tasks."""

    run: Run
    figures: Figures
    flags: list[Finding]
    # `not_rescored` is true if an admin has struck or restored a test of a task on which the run has only a
    # score or headline figures. Without the tests' outcomes, the run's figures cannot reflect that decision.
    not_rescored: bool
    # A run is borrowed if it belongs to a larger board, which has all of this board's tasks.
    borrowed: bool


def score_runs(
    runs: Sequence[Run],
    board: Board,
    *,
    without_local_strikes: bool = False,
    task_ids: list[str] | None = None,
) -> list[ScoredRun]:
    """Scores runs over a board's tasks.

    With `without_local_strikes`, only the registry's strikes apply, whatever an admin struck or restored.
    `task_ids` narrows the board to some of its tasks. Every run must then have task scores.
    """
    revision_ids = [run.revision_id for run in runs]
    if task_ids is None:
        task_ids = list(board.tasks.values_list("id", flat=True))
    figures_by_revision = _figures_by_revision(runs, task_ids, without_local_strikes)
    flags_by_revision = _flags_by_revision(revision_ids, task_ids)
    tasks_with_local_strikes = set() if without_local_strikes else _tasks_with_local_strikes(task_ids)
    revisions_not_rescored = _revisions_with_bare_scores(revision_ids, tasks_with_local_strikes)
    headline_run_ids = [run.id for run in runs if not run.revision.has_task_scores]
    # A headline run has no task score to set to 0, so its disqualifications only give it a flag.
    unapplied_by_run = unapplied_disqualifications(headline_run_ids, board)

    scored_runs = []
    for run in runs:
        revision = run.revision
        if revision.has_task_scores:
            figures = figures_by_revision[revision.pk]
            not_rescored = revision.pk in revisions_not_rescored
            disqualified_count = len(run.pending_disqualifications.keys() & task_ids) if run.draft else 0
            if disqualified_count:
                flags_by_revision[revision.pk].append(
                    _flag_on_tasks(FlagCode.DISQUALIFIED, disqualified_count)
                )
        else:
            figures = revision.headline.figures
            not_rescored = bool(tasks_with_local_strikes)
            if unapplied_by_run[run.id]:
                flags_by_revision[revision.pk].append(
                    unapplied_disqualifications_flag(unapplied_by_run[run.id])
                )
        scored_runs.append(
            ScoredRun(
                run=run,
                figures=figures,
                flags=flags_by_revision[revision.pk],
                not_rescored=not_rescored,
                borrowed=run.board_id != board.slug,
            )
        )
    return scored_runs


def _figures_by_revision(
    runs: Sequence[Run], task_ids: list[str], without_local_strikes: bool
) -> dict[int, Figures]:
    runs_with_tasks = [run for run in runs if run.revision.has_task_scores]
    values_by_revision = task_values(runs_with_tasks, task_ids, without_local_strikes=without_local_strikes)
    return {
        revision_id: Figures.from_arrays(scores=values.scores, costs=values.costs, calls=values.calls)
        for revision_id, values in values_by_revision.items()
    }


def _tasks_with_local_strikes(task_ids: list[str]) -> set[str]:
    """Returns the tasks on which an admin has overruled the registry, by striking or restoring a test."""
    return set(Strike.objects.overruling_registry().filter(task__in=task_ids).values_list("task", flat=True))


def _revisions_with_bare_scores(revision_ids: list[int], task_ids: set[str]) -> set[int]:
    """Returns the revisions that have a score, but no per-test outcomes, on any of the tasks."""
    results = Result.objects.filter(revision__in=revision_ids, task__in=task_ids, packed=None)
    return set(results.exclude(score=None).values_list("revision", flat=True))


def _flags_by_revision(revision_ids: list[int], task_ids: list[str]) -> dict[int, list[Finding]]:
    """Returns one finding for each kind of flag that a revision has, with the number of tasks flagged."""
    flags = Flag.objects.filter(Q(task=None) | Q(task__in=task_ids), revision__in=revision_ids)
    totals = flags.order_by("code").values_list("revision", "code").annotate(Count("task"), Min("message"))
    findings: dict[int, list[Finding]] = defaultdict(list)
    for revision_id, stored_code, task_count, message in totals:
        code = FlagCode(stored_code)
        # A flag on the whole revision has no task to count, so its own message is shown.
        finding = _flag_on_tasks(code, task_count) if task_count else Finding(code=code, message=message)
        findings[revision_id].append(finding)
    return findings


def _flag_on_tasks(code: FlagCode, task_count: int) -> Finding:
    return Finding(code=code, message=f"{code.label}, on {plural(task_count, 'task')}.")

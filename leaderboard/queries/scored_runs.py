"""A run's figures and flags over one board's tasks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Min, Q

from leaderboard.core.display import plural
from leaderboard.core.figures import Figures
from leaderboard.core.flags import Finding, FlagCode
from leaderboard.models import Board, Flag, Result, Run, Strike


@dataclass(frozen=True)
class ScoredRun:
    run: Run
    figures: Figures
    flags: list[Finding]
    # This site's own strikes could not be applied to it, for want of per-test results.
    not_rescored: bool
    # It was made on a larger board.
    borrowed: bool


def score_runs(runs: Sequence[Run], board: Board, *, official: bool = False) -> list[ScoredRun]:
    """`official` leaves out the strikes made on this site."""
    revisions = [run.revision_id for run in runs]
    tasks = list(board.tasks.values_list("id", flat=True))
    results = Result.objects.filter(revision__in=revisions, task__in=tasks)
    scored = {}
    for revision_id, rows in results.by_revision("official_score" if official else "score", "cost", "calls"):
        _, scores, costs, calls = zip(*rows, strict=True)
        scored[revision_id] = Figures.of(len(tasks), scores=scores, costs=costs, calls=calls)
    unscored = Figures.of(len(tasks), scores=(), costs=(), calls=())
    flags = _flags(revisions, tasks)
    struck = (
        set()
        if official
        else set(Strike.objects.departing().filter(task__in=tasks).values_list("task", flat=True))
    )
    blind = set(
        results.filter(task__in=struck, packed=None).exclude(score=None).values_list("revision", flat=True)
    )
    scored_runs = []
    for run in runs:
        revision = run.revision
        figures = scored.get(revision.pk, unscored) if revision.has_tasks else revision.headline.figures
        not_rescored = revision.pk in blind if revision.has_tasks else bool(struck)
        scored_runs.append(
            ScoredRun(run, figures, flags[revision.pk], not_rescored, run.board_id != board.slug)
        )
    return scored_runs


def _flags(revisions: list[int], tasks: list[str]) -> dict[int, list[Finding]]:
    relevant = Flag.objects.filter(Q(task=None) | Q(task__in=tasks), revision__in=revisions)
    counted = (
        relevant.order_by("code").values_list("revision", "code").annotate(Count("task"), Min("message"))
    )
    found: dict[int, list[Finding]] = defaultdict(list)
    for revision, code, count, message in counted:
        summary = f"{FlagCode(code).label}, on {plural(count, 'task')}." if count else message
        found[revision].append(Finding(FlagCode(code), summary))
    return found

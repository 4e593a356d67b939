"""Reads what a run's page shows around its figures: its intervals and the rows ranked near it.

A run without per-test results also gets a link to another run whose tests can be browsed.
"""

from dataclasses import dataclass, replace

from leaderboard.core.evidence import Evidence
from leaderboard.models import Board, Ranks, Result, Run, Task
from leaderboard.queries.analysis.matrix import load_task_scores
from leaderboard.queries.caching import cache_stamp
from leaderboard.queries.intervals import RowIntervals, estimate_intervals
from leaderboard.queries.scored_runs import score_runs
from leaderboard.queries.standings import Row, best_first, ranked_rows, standings

_NEIGHBOURS_ON_EACH_SIDE = 2
_EVIDENCE_WITH_TESTS = [level for level in Evidence if level.strength >= Evidence.TESTS.strength]


@dataclass(frozen=True)
class ExampleResult:
    """A run with per-test results, and one of its tasks. A headline run's page links to it as an example."""

    run: Run
    task: Task


def intervals_of(row: Row, board: Board) -> RowIntervals | None:
    """Returns the row's 95% intervals, or None if it has no rank. No other row has to be scored for them."""
    if row.rank is None:
        return None
    tasks = list(board.tasks.all())
    runs = [scored_run.run for scored_run in row.scored_runs if scored_run.run.revision.has_task_scores]
    return estimate_intervals([row], load_task_scores(runs, tasks), len(tasks))[row.configuration.slug]


def neighbourhood(row: Row, board: Board) -> list[Row]:
    """Returns the ranking's rows around this one, itself included.

    The list is empty for a partial run, and for the only row of a ranking.
    If the board's stored `Ranks` are up to date, only these rows' runs are scored.
    """
    if row.rank is None:
        return []
    if row.is_draft:
        return _rows_around_draft(row, board)
    stored_ranks = Ranks.objects.filter(board=board, stamp=cache_stamp()).first()
    if stored_ranks:
        rank_by_slug = stored_ranks.by_configuration
        slugs = _slugs_around(row, rank_by_slug)
        runs = Run.objects.shown_on(board).filter(configuration__in=slugs).with_related_rows()
        rows = [
            replace(nearby_row, rank=rank_by_slug[nearby_row.configuration.slug])
            for nearby_row in ranked_rows(score_runs(list(runs), board), board.tasks.count())
        ]
    else:
        all_rows = standings(board).ranked_rows
        slugs = _slugs_around(row, {ranked.configuration.slug: ranked.rank or 0 for ranked in all_rows})
        rows = [ranked for ranked in all_rows if ranked.configuration.slug in slugs]
    return rows if len(rows) > 1 else []


def _rows_around_draft(row: Row, board: Board) -> list[Row]:
    rows = best_first([*standings(board).ranked_rows, row])
    place = rows.index(row)
    nearby_rows = rows[max(place - _NEIGHBOURS_ON_EACH_SIDE, 0) : place + _NEIGHBOURS_ON_EACH_SIDE + 1]
    return nearby_rows if len(nearby_rows) > 1 else []


def _slugs_around(row: Row, rank_by_slug: dict[str, int]) -> list[str]:
    slugs = sorted(rank_by_slug, key=lambda slug: (rank_by_slug[slug], slug))
    place = slugs.index(row.configuration.slug)
    return slugs[max(place - _NEIGHBOURS_ON_EACH_SIDE, 0) : place + _NEIGHBOURS_ON_EACH_SIDE + 1]


def example_result(board: Board) -> ExampleResult | None:
    """Returns a public run whose tests a reader can browse: a real one if possible, from this board first."""
    runs = Run.objects.public().filter(revision__evidence__in=_EVIDENCE_WITH_TESTS).with_related_rows()
    run = min(
        runs,
        key=lambda run: (run.simulated, run.board_id != board.slug, -run.evidence.strength),
        default=None,
    )
    if run is None:
        return None
    results = Result.objects.filter(revision=run.revision, task__boards=run.board, score__isnull=False)
    # `packed` has the outcome of each test. The example must have those, but they need not be loaded.
    results = results.exclude(packed=None).select_related("task").defer("packed")
    # A task with both passed and failed tests is preferred, because it makes the best example.
    result = results.filter(score__gt=0, score__lt=1).order_by("-score", "task").first() or results.first()
    return ExampleResult(run=run, task=result.task) if result else None

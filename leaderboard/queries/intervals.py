"""Gives the 95% intervals of the rows' figures. docs/statistics.md states the methods."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from leaderboard.core import statistics
from leaderboard.core.statistics import Floats
from leaderboard.models import Board
from leaderboard.queries.analysis.matrix import PerTaskFigures, load_task_scores, score_matrix
from leaderboard.queries.caching import cached
from leaderboard.queries.standings import Row, Standings, standings


@dataclass(frozen=True)
class Estimate:
    """A percentage, with the ends of its 95% interval if it has one."""

    value: float | None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class RowIntervals:
    """A row's three scores. Each has a 95% interval, with one exception.

    The pass rate has none if a run of the row lacks task scores, or if there are fewer than ten tasks.
    """

    resolved: Estimate
    almost: Estimate
    pass_rate: Estimate


# This maps the slug of each ranked row's configuration to that row's intervals.
IntervalsByConfiguration = Mapping[str, RowIntervals]


def row_intervals(board: Board, without_local_strikes: bool = False) -> IntervalsByConfiguration:
    """Returns the ranked rows' intervals."""
    return cached(
        f"intervals {board.slug} {without_local_strikes}",
        lambda: _board_intervals(board, without_local_strikes),
    )


def intervals_with_drafts(shown_standings: Standings) -> IntervalsByConfiguration:
    """Returns the intervals of the board's public rows, and of the drafts that these standings have."""
    intervals = row_intervals(shown_standings.board, shown_standings.without_local_strikes)
    if not shown_standings.drafts:
        return intervals
    rows = [row for row in shown_standings.ranked_rows if row.is_draft]
    runs = [run for run in shown_standings.drafts if run.revision.has_task_scores]
    scores_by_run = load_task_scores(
        runs,
        list(shown_standings.board.tasks.all()),
        without_local_strikes=shown_standings.without_local_strikes,
    )
    return {**intervals, **estimate_intervals(rows, scores_by_run, shown_standings.task_count)}


def _board_intervals(board: Board, without_local_strikes: bool) -> IntervalsByConfiguration:
    board_standings = standings(board, without_local_strikes)
    matrix = score_matrix(board)
    scores_by_run = matrix.scores_by_run
    if without_local_strikes:
        runs = [row.scored_runs[0].run for row in matrix.single_run_rows]
        scores_by_run = load_task_scores(runs, matrix.tasks, without_local_strikes=True)
    return estimate_intervals(board_standings.ranked_rows, scores_by_run, board_standings.task_count)


def estimate_intervals(
    rows: list[Row], scores_by_run: Mapping[str, Floats], task_count: int
) -> IntervalsByConfiguration:
    """Returns the intervals of ranked rows. `scores_by_run` has the task scores of the runs that have any."""
    pass_rates = _resampled_pass_rates(rows, scores_by_run, task_count)
    intervals = {}
    for row in rows:
        slug = row.configuration.slug
        intervals[slug] = RowIntervals(
            resolved=wilson_estimate(row.figures.resolved, task_count),
            almost=wilson_estimate(row.figures.almost, task_count),
            pass_rate=pass_rates.get(slug, Estimate(value=row.figures.pass_rate)),
        )
    return intervals


def _resampled_pass_rates(
    rows: list[Row], scores_by_run: Mapping[str, Floats], task_count: int
) -> dict[str, Estimate]:
    """Returns each row's pass rate with an interval from resampling its tasks, by configuration slug.

    A row is left out if any of its runs lacks task scores. All are left out if there are too few tasks.
    """
    rows_with_task_scores = [row for row in rows if all(run_id in scores_by_run for run_id in row.run_ids)]
    if not rows_with_task_scores or task_count < statistics.MIN_TASKS_TO_RESAMPLE:
        return {}
    task_scores = []
    for row in rows_with_task_scores:
        scores_of_runs = np.array([scores_by_run[run_id] for run_id in row.run_ids])
        task_scores.append(PerTaskFigures.from_scores(scores_of_runs).pass_rate)
    ends = statistics.resampled_intervals(np.array(task_scores))

    estimates = {}
    for row, (low, high) in zip(rows_with_task_scores, ends, strict=True):
        estimates[row.configuration.slug] = Estimate(value=row.figures.pass_rate, low=low, high=high)
    return estimates


def wilson_estimate(percent: float, task_count: int) -> Estimate:
    """Returns a share of tasks, such as Resolved, with its interval."""
    low, high = statistics.wilson(percent, task_count)
    return Estimate(value=percent, low=low, high=high)


def estimates_of(row: Row, intervals: IntervalsByConfiguration) -> RowIntervals:
    """Returns a row's scores with their intervals. A partial run has no rank, and gets no intervals."""
    if row.rank is not None:
        return intervals[row.configuration.slug]
    return RowIntervals(
        resolved=Estimate(value=row.figures.resolved),
        almost=Estimate(value=row.figures.almost),
        pass_rate=Estimate(value=row.figures.pass_rate),
    )

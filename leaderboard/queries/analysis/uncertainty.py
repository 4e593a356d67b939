"""Estimates how sure each row's figures and rank are, as the board's tasks are only a sample."""

from dataclasses import dataclass

import numpy as np

from leaderboard.core import statistics
from leaderboard.models import Board
from leaderboard.queries.analysis.left_out import LeftOutRow, headline_rows_of_larger_boards, partial_runs
from leaderboard.queries.analysis.matrix import PerTaskFigures, RowLabel, ScoreMatrix, score_matrix
from leaderboard.queries.caching import cached
from leaderboard.queries.intervals import Estimate, row_intervals
from leaderboard.queries.standings import Row, standings


@dataclass(frozen=True)
class RowUncertainty:
    """One row's figures with their 95% intervals, and the range of ranks that it could plausibly have.

    The pass rate's interval, `best_rank` and `worst_rank` are null if the row has no task scores, or if the
    board has fewer than ten tasks.
    """

    who: RowLabel
    resolved: Estimate
    almost: Estimate
    pass_rate: Estimate
    best_rank: int | None
    worst_rank: int | None


@dataclass(frozen=True)
class Uncertainty:
    """The uncertainty of each ranked row. `resamples` is how many times the board's tasks were resampled."""

    resamples: int
    # These are the board's ranked rows, not results on single tasks. The API uses this name as a key.
    results: list[RowUncertainty]
    left_out: list[LeftOutRow]


def uncertainty(board: Board) -> Uncertainty:
    return cached(f"uncertainty {board.slug}", lambda: _compute_uncertainty(board))


def _compute_uncertainty(board: Board) -> Uncertainty:
    rows = standings(board).ranked_rows
    left_out = headline_rows_of_larger_boards(board) + partial_runs(board)
    if not rows:
        return Uncertainty(resamples=statistics.RESAMPLES, results=[], left_out=left_out)
    matrix = score_matrix(board)
    task_count = len(matrix.tasks)

    # Each array of means is indexed by resample, and then by the board's row.
    per_task = [_per_task_figures(row, matrix) for row in rows]
    resolved_means = statistics.resampled_means(np.array([figures.resolved for figures in per_task]))
    almost_means = statistics.resampled_means(np.array([figures.almost for figures in per_task]))
    pass_rate_means = statistics.resampled_means(np.array([figures.pass_rate for figures in per_task]))
    rank_ranges = statistics.rank_ranges(resolved_means, almost_means, pass_rate_means)

    intervals = row_intervals(board)
    results = []
    for row_index, row in enumerate(rows):
        estimates = intervals[row.configuration.slug]
        best_rank = None
        worst_rank = None
        if _has_task_scores(row, matrix) and task_count >= statistics.MIN_TASKS_TO_RESAMPLE:
            best_rank, worst_rank = rank_ranges[row_index]
        results.append(
            RowUncertainty(
                who=RowLabel.from_row(row, board),
                resolved=estimates.resolved,
                almost=estimates.almost,
                pass_rate=estimates.pass_rate,
                best_rank=best_rank,
                worst_rank=worst_rank,
            )
        )
    return Uncertainty(resamples=statistics.RESAMPLES, results=results, left_out=left_out)


def _has_task_scores(row: Row, matrix: ScoreMatrix) -> bool:
    return all(run_id in matrix.scores_by_run for run_id in row.run_ids)


def _per_task_figures(row: Row, matrix: ScoreMatrix) -> PerTaskFigures:
    if _has_task_scores(row, matrix):
        return PerTaskFigures.from_scores(matrix.scores_of(row.run_ids))
    # A row with only headline figures cannot be resampled. It gets those figures on every task, so that it
    # still takes up its place in each resample's ranking.
    task_count = len(matrix.tasks)
    return PerTaskFigures(
        resolved=np.full(task_count, row.figures.resolved / 100),
        almost=np.full(task_count, row.figures.almost / 100),
        pass_rate=np.full(task_count, (row.figures.pass_rate or 0) / 100),
    )

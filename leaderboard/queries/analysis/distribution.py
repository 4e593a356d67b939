"""Computes how a board's task scores are spread: as a curve for each row, and as a heatmap."""

from dataclasses import dataclass, replace

import numpy as np

from leaderboard.core.ranking import ranks_by_key
from leaderboard.core.statistics import Floats
from leaderboard.models import Board
from leaderboard.queries.analysis.left_out import (
    LeftOutRow,
    partial_runs,
    rows_without_task_scores,
    runs_without_task_scores,
)
from leaderboard.queries.analysis.matrix import RowLabel, ScoreMatrix, score_matrix
from leaderboard.queries.standings import Row

_WHOLE_PERCENTS = range(101)
# Each threshold is lowered by this much, so that floating-point error cannot put a score of 57/100 below the
# threshold of 57%.
_THRESHOLD_TOLERANCE = 1e-12


@dataclass(frozen=True)
class ScoreCurve:
    """How one row's task scores are spread.

    `share` is the percentage of tasks on which the row scores at or above the requested threshold.

    `curve` has that percentage for each threshold of 0, 1, ... 100%. `rank` is the row's rank by `share`
    alone, and is null for a partial run.
    """

    who: RowLabel
    rank: int | None
    share: float
    curve: list[float]


@dataclass(frozen=True)
class Distribution:
    """The rows that have task scores, ranked by their share of tasks at or above `threshold` percent.

    `left_out` has the rows that are not ranked here. Of those, the partial runs have curves in `partial`.
    """

    threshold: float
    results: list[ScoreCurve]
    partial: list[ScoreCurve]
    left_out: list[LeftOutRow]


@dataclass(frozen=True)
class RunScores:
    """One run's scores on all tasks. A score is null where the task was not attempted."""

    who: RowLabel
    scores: list[float | None]


@dataclass(frozen=True)
class Heatmap:
    """Each run's score on each task, in the order of `tasks`, which starts with the highest mean score."""

    tasks: list[str]
    results: list[RunScores]
    left_out: list[LeftOutRow]


def _shares_at_or_above(scores: Floats, threshold_percents: Floats) -> list[float]:
    """Returns, for each threshold, the percentage of the scores that reach it."""
    ascending_scores = np.sort(np.nan_to_num(scores), axis=None)
    score_count = ascending_scores.size
    counts_below = np.searchsorted(ascending_scores, threshold_percents / 100 - _THRESHOLD_TOLERANCE)
    return [100 * (score_count - int(count_below)) / score_count for count_below in counts_below]


def distribution(board: Board, threshold: float) -> Distribution:
    """Ranks the board's rows by their share of tasks at or above the threshold, which is a percentage."""
    matrix = score_matrix(board)
    curves = [_unranked_curve(row, matrix, threshold) for row in matrix.ranked_rows]
    ranks = ranks_by_key([(curve.share,) for curve in curves])
    ranked_curves = [replace(curve, rank=rank) for curve, rank in zip(curves, ranks, strict=True)]
    return Distribution(
        threshold=threshold,
        results=sorted(ranked_curves, key=lambda curve: curve.rank or 0),
        partial=[_unranked_curve(row, matrix, threshold) for row in matrix.single_run_rows if not row.rank],
        left_out=rows_without_task_scores(board) + partial_runs(board),
    )


def _unranked_curve(row: Row, matrix: ScoreMatrix, threshold: float) -> ScoreCurve:
    threshold_percents = np.array([threshold, *_WHOLE_PERCENTS], float)
    share, *curve = _shares_at_or_above(matrix.scores_of(row.run_ids), threshold_percents)
    return ScoreCurve(who=RowLabel.from_row(row, matrix.board), rank=None, share=share, curve=curve)


def heatmap(board: Board) -> Heatmap:
    matrix = score_matrix(board)
    task_totals = np.nansum(matrix.all_scores(), axis=0)
    easiest_first = np.argsort(-task_totals, kind="stable")
    results = []
    for row in matrix.single_run_rows:
        [run_id] = row.run_ids
        scores = matrix.scores_by_run[run_id][easiest_first]
        scores_or_none = scores.astype(object)
        scores_or_none[np.isnan(scores)] = None
        results.append(RunScores(who=RowLabel.from_row(row, board), scores=scores_or_none.tolist()))
    return Heatmap(
        tasks=[matrix.tasks[column].id for column in easiest_first],
        results=results,
        left_out=runs_without_task_scores(board),
    )

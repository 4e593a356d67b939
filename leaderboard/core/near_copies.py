"""Finds runs whose task scores are too close to one another's to be independent."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from leaderboard.core.statistics import Floats

# Two scores on a task are close if they differ by this much at most, as rounding or a few tests would.
CLOSE_SCORE_TOLERANCE = 0.01
# Floating-point numbers are inexact, so 0.51 - 0.50 comes out a little above 0.01.
_FLOAT_TOLERANCE = 1e-9
# Weak runs share scores near 0 and strong runs share scores near 1, so those are no sign of copying.
_COMPARE_SCORES_ABOVE = 0.05
_COMPARE_SCORES_BELOW = 0.95
# A run is a near copy if its score is close on at least this share of the compared tasks. Independent real
# runs are close on at most a seventh of them, and a copy is close on nearly all.
_MIN_SHARE_OF_CLOSE_TASKS = 2 / 3
# On fewer tasks than this, two runs could be close on most of them by chance.
_MIN_TASKS_COMPARED = 20


class NearCopy(NamedTuple):
    """Another run whose task scores are nearly those of the run that is being checked."""

    # The index is that of the other run's row in the array that `find_near_copies` was given.
    run_index: int
    close_task_count: int
    compared_task_count: int


def find_near_copies(scores: Floats, other_runs_scores: Floats) -> list[NearCopy]:
    """Returns the other runs whose task scores are nearly `scores`.

    `other_runs_scores` has a row for each run and a column for each task. NaN is a task without a score.
    """
    is_compared = _is_worth_comparing(scores) & _is_worth_comparing(other_runs_scores)
    is_close = is_compared & (np.abs(other_runs_scores - scores) <= CLOSE_SCORE_TOLERANCE + _FLOAT_TOLERANCE)
    compared_counts = is_compared.sum(axis=1)
    close_counts = is_close.sum(axis=1)
    has_enough_tasks = compared_counts >= _MIN_TASKS_COMPARED
    is_mostly_close = close_counts >= _MIN_SHARE_OF_CLOSE_TASKS * compared_counts
    return [
        NearCopy(
            run_index=int(run_index),
            close_task_count=int(close_counts[run_index]),
            compared_task_count=int(compared_counts[run_index]),
        )
        for run_index in np.flatnonzero(has_enough_tasks & is_mostly_close)
    ]


def _is_worth_comparing(scores: Floats) -> NDArray[np.bool_]:
    return (scores > _COMPARE_SCORES_ABOVE) & (scores < _COMPARE_SCORES_BELOW)

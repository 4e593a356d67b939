"""Finding runs whose task scores are too close to one another's to be independent."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from leaderboard.core.statistics import Floats

# Two scores this close are the same but for rounding, or a few tests.
SCORE_TOLERANCE = 0.01
# Weak runs share scores near 0 and strong runs share scores near 1, so those show nothing.
_LOWEST_TELLING_SCORE = 0.05
_HIGHEST_TELLING_SCORE = 0.95
# No two different real runs have over a seventh of their scores this close, and a copy has nearly all.
_MIN_SHARE_CLOSE = 2 / 3
# On fewer tasks than this, that share could come about by chance.
_MIN_TASKS_COMPARED = 20


class NearCopy(NamedTuple):
    # This is the position of the other run among those that were compared.
    other: int
    close: int
    compared: int


def find_near_copies(scores: Floats, other_runs: Floats) -> list[NearCopy]:
    """Compares one run's task scores with each row of the other runs'. NaN is a task without a score."""
    is_compared = _is_telling(scores) & _is_telling(other_runs)
    is_close = is_compared & (np.abs(other_runs - scores) <= SCORE_TOLERANCE)
    compared_counts = is_compared.sum(axis=1)
    close_counts = is_close.sum(axis=1)
    is_copy = (compared_counts >= _MIN_TASKS_COMPARED) & (close_counts >= _MIN_SHARE_CLOSE * compared_counts)
    return [
        NearCopy(other=int(other), close=int(close_counts[other]), compared=int(compared_counts[other]))
        for other in np.flatnonzero(is_copy)
    ]


def _is_telling(scores: Floats) -> NDArray[np.bool_]:
    return (scores > _LOWEST_TELLING_SCORE) & (scores < _HIGHEST_TELLING_SCORE)

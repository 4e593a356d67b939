"""Works out from a task's score alone how many of its tests a run did not pass."""

import math
from collections.abc import Iterable
from typing import NamedTuple

# A score's decimals after the twelfth are ignored. They are floating-point noise from dividing by 100.
_MAX_DECIMALS = 12
_FLOAT_TOLERANCE = 1e-9
# Scores are published like 99% or like 99.7%. On the scale from 0 to 1, that is two or three decimals.
_WHOLE_PERCENT_DECIMALS = 2
_TENTH_OF_PERCENT_DECIMALS = 3


class Shortfall(NamedTuple):
    """A run did not pass at least `fewest` and at most `most` of a task's `total` tests."""

    fewest: int
    most: int
    total: int


def shortfall_from_score(score: float, total: int, scores_of_run: Iterable[float]) -> Shortfall:
    """Returns the lowest and the highest number of tests that may not have passed.

    `score` is below 1 and may be rounded, and `total` is the number of the task's tests.

    A stored 0.99 may have been rounded to two decimals, or to three (0.990). It is taken to have three if any
    of the run's scores has at least three.
    """
    has_tenths = any(_decimals(other_score) >= _TENTH_OF_PERCENT_DECIMALS for other_score in scores_of_run)
    decimals = max(_decimals(score), _TENTH_OF_PERCENT_DECIMALS if has_tenths else _WHOLE_PERCENT_DECIMALS)
    estimate = (1 - score) * total
    rounding_error = total * 0.5 / 10**decimals + _FLOAT_TOLERANCE
    fewest = math.ceil(estimate - rounding_error)
    most = math.floor(estimate + rounding_error)
    if fewest > most:
        # No whole number of passes out of `total` gives this score, so the run must have been scored on
        # another number of tests. The whole numbers on either side of the estimate are the best guess.
        fewest = math.floor(estimate)
        most = math.ceil(estimate)
    return Shortfall(fewest=max(fewest, 1), most=max(most, 1), total=total)


def _decimals(score: float) -> int:
    """Returns how many decimals it takes to write the score."""
    _, _, fraction = f"{score:.{_MAX_DECIMALS}f}".partition(".")
    return len(fraction.rstrip("0"))

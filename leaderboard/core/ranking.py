"""Ranks rows in ProgramBench's official order: by Resolved, then by Almost, then by pass rate."""

from bisect import bisect_right
from collections.abc import Sequence

from leaderboard.core.figures import Figures

# Figures are rounded before they are compared, so that floating-point noise cannot break a tie. One test
# in a whole run still makes a difference at this precision.
_DECIMALS_COMPARED = 10
# A row without a pass rate sorts below every row that has one.
_UNKNOWN_PASS_RATE = -1


def ranking_key(figures: Figures) -> tuple[float, float, float]:
    """Returns the key that sorts rows in the official order. A higher key is better."""
    pass_rate = _UNKNOWN_PASS_RATE if figures.pass_rate is None else figures.pass_rate
    return (
        round(figures.resolved, _DECIMALS_COMPARED),
        round(figures.almost, _DECIMALS_COMPARED),
        round(pass_rate, _DECIMALS_COMPARED),
    )


def ranks(rows: Sequence[Figures]) -> list[int]:
    """Returns each row's rank, in the order given. Tied rows share a rank, as in 1, 2, 2, 4."""
    # The pass rate cannot break a tie on Resolved and Almost if any of the tied rows lacks it.
    unbreakable_ties = {ranking_key(row)[:2] for row in rows if row.pass_rate is None}
    keys = []
    for row in rows:
        resolved, almost, pass_rate = ranking_key(row)
        if (resolved, almost) in unbreakable_ties:
            pass_rate = _UNKNOWN_PASS_RATE
        keys.append((resolved, almost, pass_rate))
    return ranks_by_key(keys)


def ranks_by_key(keys: Sequence[tuple[float, ...]]) -> list[int]:
    """Returns each key's rank, in the order given. The highest key is first, and equal keys share a rank."""
    ascending = sorted(keys)
    higher_key_counts = (len(keys) - bisect_right(ascending, key) for key in keys)
    return [1 + count for count in higher_key_counts]


def frontier(points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Returns the Pareto frontier of (cost, value) points, cheapest first.

    A point is on it if no point that costs the same or less has a better value.
    """
    unbeaten: list[tuple[float, float]] = []
    best_value = None
    for cost, value in sorted(points, key=_cheapest_then_best):
        if best_value is None or value > best_value:
            unbeaten.append((cost, value))
            best_value = value
    return unbeaten


def _cheapest_then_best(point: tuple[float, float]) -> tuple[float, float]:
    cost, value = point
    return cost, -value

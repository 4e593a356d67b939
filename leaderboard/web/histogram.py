"""Counts a run's task scores into the bars of a histogram, which its page draws with CSS."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from leaderboard.core.figures import MIN_ALMOST_SCORE, MIN_RESOLVED_SCORE

_BAR_WIDTH_PERCENT = 5
# Each bar starts at one of these scores. The bar that starts at 95% is Almost, and the last is Resolved.
_BAR_LOWER_BOUNDS = [
    *(percent / 100 for percent in range(0, 95, _BAR_WIDTH_PERCENT)),
    MIN_ALMOST_SCORE,
    MIN_RESOLVED_SCORE,
]
_CSS_CLASS_BY_LOWEST_SCORE = {MIN_ALMOST_SCORE: "almost", MIN_RESOLVED_SCORE: "resolved"}


class Bar(NamedTuple):
    label: str
    task_count: int
    percent_of_tallest: float
    css_class: str


def histogram(scores: Sequence[float]) -> list[Bar]:
    task_counts = Counter(bisect_right(_BAR_LOWER_BOUNDS, score) - 1 for score in scores)
    largest_count = max(task_counts.values(), default=1)
    return [
        Bar(
            label=_bar_label(lowest_score),
            task_count=task_counts[bar_index],
            percent_of_tallest=100 * task_counts[bar_index] / largest_count,
            css_class=_CSS_CLASS_BY_LOWEST_SCORE.get(lowest_score, ""),
        )
        for bar_index, lowest_score in enumerate(_BAR_LOWER_BOUNDS)
    ]


def _bar_label(lowest_score: float) -> str:
    if lowest_score == MIN_RESOLVED_SCORE:
        return "100%"
    lowest_percent = round(100 * lowest_score)
    return f"{lowest_percent}% to under {lowest_percent + _BAR_WIDTH_PERCENT}%"

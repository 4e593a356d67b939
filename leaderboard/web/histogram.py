"""Counts a run's task scores into the bars of a histogram, for the run's page or to save as a picture."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from leaderboard.core.figures import MIN_ALMOST_SCORE, MIN_RESOLVED_SCORE
from leaderboard.web.colours import provider_colour

_BAR_WIDTH_PERCENT = 5
# Each bar starts at one of these scores. The last two bars hold the tasks that are almost resolved (95% to
# under 100%) and those that are resolved (100%).
_BAR_LOWER_BOUNDS = [
    *(percent / 100 for percent in range(0, 95, _BAR_WIDTH_PERCENT)),
    MIN_ALMOST_SCORE,
    MIN_RESOLVED_SCORE,
]
# The bars of Almost and Resolved stand out from the others.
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


def histogram_figure(bars: Sequence[Bar], provider: str) -> dict[str, Any]:
    """Returns the Plotly figure from which the histogram is saved as an image."""
    trace = {
        "type": "bar",
        "x": [bar.label for bar in bars],
        "y": [bar.task_count for bar in bars],
        "text": [str(bar.task_count or "") for bar in bars],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {
            "color": provider_colour(provider),
            "opacity": [1 if bar.css_class else 0.45 for bar in bars],
        },
    }
    tallest_count = max(bar.task_count for bar in bars)
    layout = {
        "xaxis": {"title": {"text": "Score"}, "type": "category", "tickangle": -45, "automargin": True},
        # `dtick` gives at most 8 steps, each a whole number, so that no tick stands for a fraction of a task.
        "yaxis": {"title": {"text": "Tasks"}, "dtick": 1 + tallest_count // 8},
        "bargap": 0.06,
    }
    return {"data": [trace], "layout": layout}


def _bar_label(lowest_score: float) -> str:
    if lowest_score == MIN_RESOLVED_SCORE:
        return "100%"
    lowest_percent = round(100 * lowest_score)
    return f"{lowest_percent}% to under {lowest_percent + _BAR_WIDTH_PERCENT}%"

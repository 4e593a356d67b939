"""Builds the chart that compares two rows of a ranking, task by task."""

from collections.abc import Callable

import plotly.graph_objects as go

from leaderboard.core.display import shortened, task_percent
from leaderboard.queries.analysis.comparison import Comparison
from leaderboard.web.charts.analysis import GUIDE_LINE, percent_axis
from leaderboard.web.charts.base import Chart, chart_text, figure_json

_MAX_NAME_LENGTH = 32
# If two long names start alike, the middle of that shared start is cut out. This many characters are kept on
# each side of the cut.
_SHARED_CHARACTERS_KEPT = 9


def comparison_chart(comparison: Comparison, url_of_task: Callable[[str], str]) -> Chart:
    """Returns a scatter chart of the tasks, with the first row's score on y and the second's on x."""
    first_name, second_name = map(chart_text, shortened_apart(comparison.a.label, comparison.b.label))
    first_title = f"First: {first_name}"
    second_title = f"Second: {second_name}"
    trace = go.Scatter(
        mode="markers",
        x=[100 * (pair.b or 0) for pair in comparison.tasks],
        y=[100 * (pair.a or 0) for pair in comparison.tasks],
        customdata=[url_of_task(pair.task) for pair in comparison.tasks],
        hovertext=[
            f"<b>{pair.task}</b><br>{first_name}: {task_percent(pair.a)}"
            f"<br>{second_name}: {task_percent(pair.b)}"
            for pair in comparison.tasks
        ],
        hoverinfo="text",
        marker={"color": "#4f7fd9", "size": 8, "opacity": 0.65},
    )
    diagonal = go.layout.Shape(type="line", x0=0, y0=0, x1=100, y1=100, line=GUIDE_LINE)
    layout = go.Layout(xaxis=percent_axis(second_title), yaxis=percent_axis(first_title), shapes=[diagonal])
    ahead_task_count = sum(pair.difference > 0 for pair in comparison.tasks)
    return Chart(
        figure=figure_json([trace], layout),
        title=f"{comparison.a.label} against {comparison.b.label}",
        description=f"Each task's two scores. The first is ahead on {ahead_task_count}.",
    )


def shortened_apart(first_name: str, second_name: str) -> list[str]:
    """Shortens two names to fit an axis, but keeps the part where they begin to differ visible."""
    names = [first_name, second_name]
    shared_length = 0
    while shared_length < min(map(len, names)) and first_name[shared_length] == second_name[shared_length]:
        shared_length += 1
    is_too_long = max(map(len, names)) > _MAX_NAME_LENGTH
    if is_too_long and shared_length > 2 * _SHARED_CHARACTERS_KEPT:
        resume_at = shared_length - _SHARED_CHARACTERS_KEPT
        names = [f"{name[:_SHARED_CHARACTERS_KEPT]}…{name[resume_at:]}" for name in names]
    return [shortened(name, _MAX_NAME_LENGTH) for name in names]

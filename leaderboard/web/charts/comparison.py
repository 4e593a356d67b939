"""Builds the chart of a comparison."""

import plotly.graph_objects as go

from leaderboard.core.display import task_percent
from leaderboard.queries.analysis.comparison import Comparison
from leaderboard.web.charts.analysis import GUIDE_LINE, percent_axis
from leaderboard.web.charts.base import Chart, chart_text, figure_json

_MAX_AXIS_TITLE_LENGTH = 34


def comparison_chart(comparison: Comparison, comparison_url: str) -> Chart:
    """Returns a scatter chart of the tasks, with the first run's score on y and the second run's on x."""
    first_name = chart_text(comparison.a.who.name, _MAX_AXIS_TITLE_LENGTH)
    second_name = chart_text(comparison.b.who.name, _MAX_AXIS_TITLE_LENGTH)
    trace = go.Scatter(
        mode="markers",
        x=[100 * (pair.b or 0) for pair in comparison.tasks],
        y=[100 * (pair.a or 0) for pair in comparison.tasks],
        customdata=[f"{comparison_url}&task={pair.task}#tests" for pair in comparison.tasks],
        hovertext=[
            f"<b>{pair.task}</b><br>{first_name}: {task_percent(pair.a)}"
            f"<br>{second_name}: {task_percent(pair.b)}"
            for pair in comparison.tasks
        ],
        hoverinfo="text",
        marker={"color": "#4f7fd9", "size": 8, "opacity": 0.65},
    )
    diagonal = go.layout.Shape(type="line", x0=0, y0=0, x1=100, y1=100, line=GUIDE_LINE)
    layout = go.Layout(xaxis=percent_axis(second_name), yaxis=percent_axis(first_name), shapes=[diagonal])
    tasks_ahead = sum(pair.difference > 0 for pair in comparison.tasks)
    return Chart(
        figure=figure_json([trace], layout),
        title="Two scores on each task",
        description=f"Each task's two scores. The first run is ahead on {tasks_ahead}.",
    )

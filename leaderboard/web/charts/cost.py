"""Builds a board's chart of score against cost."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import plotly.graph_objects as go

from leaderboard.core.display import dollars, percent
from leaderboard.core.ranking import frontier
from leaderboard.models import Board
from leaderboard.queries.links import row_url
from leaderboard.queries.standings import Row
from leaderboard.web.charts.base import GUIDE_COLOUR, Chart, chart_text, figure_json, provider_legend_name
from leaderboard.web.choices import SCORE_LABELS
from leaderboard.web.colours import provider_colour

# plotly gives a trace a `legendrank` of 1000 by default, so a trace with this higher rank is listed last.
_LAST_IN_LEGEND = 2000
# The logarithmic axis extends this many powers of ten beyond the cheapest and the dearest point.
_LOG_AXIS_MARGIN_DECADES = 0.2
# A point's label is about this share of the chart's height.
_LABEL_SHARE_OF_HEIGHT = 0.055
_MAX_LABEL_LENGTH = 32


class _Point(NamedTuple):
    cost: float
    score: float
    row: Row


def cost_chart(
    rows: Sequence[Row], figure_name: str, board: Board, marked_row: Row | None = None
) -> Chart | None:
    """Returns a chart of one score against cost, or None if no row has both.

    `figure_name` is "resolved", "almost" or "pass_rate".

    A ring is drawn around the point of `marked_row`, and the legend gives that row's name. If that row lacks
    a cost or a score, None is returned.
    """
    points = _points(rows, figure_name)
    marked_points = _points([marked_row], figure_name) if marked_row else []
    if not points or (marked_row and not marked_points):
        return None
    frontier_points = _frontier_points(points)
    score_label = SCORE_LABELS[figure_name]
    if board.simulated:
        score_label += " (simulated)"

    traces = [_frontier_trace(frontier_points)]
    for provider in sorted({point.row.configuration.provider for point in points}):
        provider_points = [point for point in points if point.row.configuration.provider == provider]
        traces.append(_provider_trace(provider, provider_points, score_label, board))
    non_standard_points = [point for point in points if point.row.configuration.departures]
    if non_standard_points:
        traces.append(_departures_trace(non_standard_points))
    traces += [_ring_trace(point) for point in marked_points]

    costs = [point.cost for point in points]
    # A logarithmic axis has no place for a run that cost nothing.
    is_logarithmic = min(costs) > 0
    labelled_points = [] if marked_row else _points_to_label(frontier_points)
    layout = go.Layout(
        xaxis=_logarithmic_cost_axis(costs) if is_logarithmic else _linear_cost_axis(),
        yaxis=_score_axis(score_label, best_score=frontier_points[-1].score),
        annotations=[_point_label(point, is_logarithmic) for point in labelled_points],
    )
    frontier_text = "; ".join(_point_text(point) for point in frontier_points)
    description = f"{score_label} against cost. On the efficient frontier: {frontier_text}."
    for point in marked_points:
        description += f" Marked: {_point_text(point)}."
    return Chart(
        figure=figure_json(traces, layout),
        title=f"{SCORE_LABELS[figure_name]} against cost",
        description=description,
        rows_left_out=len(rows) - len(points),
    )


def _points(rows: Sequence[Row], figure_name: str) -> list[_Point]:
    points = []
    for row in rows:
        cost = row.figures.cost_per_task
        score = getattr(row.figures, figure_name)
        if cost is not None and score is not None:
            points.append(_Point(cost=cost, score=score, row=row))
    return points


def _point_text(point: _Point) -> str:
    return f"{point.row.configuration}, {percent(point.score)} at {dollars(point.cost)}"


def _frontier_points(points: list[_Point]) -> list[_Point]:
    """Returns the efficient frontier: the points that no other beats at the same cost or less.

    The cheapest comes first. If several points have the same cost and score, only the first is returned.
    """
    point_by_position: dict[tuple[float, float], _Point] = {}
    for point in points:
        point_by_position.setdefault((point.cost, point.score), point)
    return [point_by_position[position] for position in frontier(list(point_by_position))]


def _frontier_trace(frontier_points: list[_Point]) -> go.Scatter:
    return go.Scatter(
        mode="lines",
        name="Efficient frontier",
        x=[point.cost for point in frontier_points],
        y=[point.score for point in frontier_points],
        line={"color": GUIDE_COLOUR, "width": 1.5, "dash": "dot", "shape": "hv"},
        hoverinfo="skip",
        legendrank=_LAST_IN_LEGEND,
    )


def _provider_trace(provider: str, points: list[_Point], score_label: str, board: Board) -> go.Scatter:
    return go.Scatter(
        mode="markers",
        name=provider_legend_name(provider),
        x=[point.cost for point in points],
        y=[point.score for point in points],
        # static/js/chart.js opens a point's address when the point is clicked.
        customdata=[row_url(point.row, board.slug) for point in points],
        hovertext=[_hover_text(point, score_label) for point in points],
        hoverinfo="text",
        marker={"color": provider_colour(provider), "size": 11, "opacity": 0.9},
        cliponaxis=False,
    )


def _hover_text(point: _Point, score_label: str) -> str:
    configuration = point.row.configuration
    lines = [
        f"<b>{chart_text(configuration)}</b>",
        f"{score_label}: {percent(point.score)}",
        f"{chart_text(dollars(point.cost))} a task",
        *configuration.departures,
    ]
    return "<br>".join(lines)


def _departures_trace(points: list[_Point]) -> go.Scatter:
    """Returns a square around each of the points, which marks a row whose set-up is not the standard one."""
    return go.Scatter(
        mode="markers",
        name="Not the standard set-up",
        x=[point.cost for point in points],
        y=[point.score for point in points],
        marker={"symbol": "square-open", "size": 16, "color": GUIDE_COLOUR, "line": {"width": 1.5}},
        hoverinfo="skip",
        legendrank=_LAST_IN_LEGEND,
        cliponaxis=False,
    )


def _ring_trace(point: _Point) -> go.Scatter:
    return go.Scatter(
        mode="markers",
        name=chart_text(point.row.configuration, _MAX_LABEL_LENGTH),
        x=[point.cost],
        y=[point.score],
        marker={
            "symbol": "circle-open",
            "size": 24,
            "color": provider_colour(point.row.configuration.provider),
            "line": {"width": 3},
        },
        hoverinfo="skip",
        legendrank=0,
        cliponaxis=False,
    )


def _score_axis(title: str, best_score: float) -> go.layout.YAxis:
    # The axis spans at least 1%, so that it has a height when every score is 0.
    span = max(best_score, 1)
    # The margins leave room for the markers at 0, and for the best point's label.
    margin_below = 0.04 * span
    top = 1.1 * span
    return go.layout.YAxis(title={"text": title}, ticksuffix="%", range=[-margin_below, top])


def _linear_cost_axis() -> go.layout.XAxis:
    return go.layout.XAxis(title={"text": "Cost per task"}, tickprefix="$")


def _logarithmic_cost_axis(costs: list[float]) -> go.layout.XAxis:
    lowest_power = math.log10(min(costs))
    highest_power = math.log10(max(costs))
    ticks = _logarithmic_ticks(lowest_power, highest_power)
    return go.layout.XAxis(
        title={"text": "Cost per task (logarithmic)"},
        type="log",
        range=[lowest_power - _LOG_AXIS_MARGIN_DECADES, highest_power + _LOG_AXIS_MARGIN_DECADES],
        tickvals=ticks,
        ticktext=[_tick_text(tick) for tick in ticks],
    )


def _logarithmic_ticks(lowest_power: float, highest_power: float) -> list[float]:
    """Returns round costs for the axis's ticks. A wider range gets fewer ticks in each power of ten."""
    powers_spanned = highest_power - lowest_power
    if powers_spanned < 2:
        multiples = [1, 2, 5]
    elif powers_spanned < 4:
        multiples = [1, 3]
    else:
        multiples = [1]
    powers = range(math.floor(lowest_power) - 1, math.ceil(highest_power) + 1)
    return [multiple * 10.0**power for power in powers for multiple in multiples]


def _tick_text(cost: float) -> str:
    is_in_cents = 0.01 <= cost < 1
    return f"${cost:.2f}" if is_in_cents else f"${cost:,g}"


def _points_to_label(frontier_points: list[_Point]) -> list[_Point]:
    """Returns the best point, and each other point that scores above 0 and has room for its label."""
    best_point, *lower_points = reversed(frontier_points)
    smallest_gap = _LABEL_SHARE_OF_HEIGHT * best_point.score
    labelled_points = [best_point]
    for point in lower_points:
        gap = labelled_points[-1].score - point.score
        if point.score > 0 and gap > smallest_gap:
            labelled_points.append(point)
    return labelled_points


def _point_label(point: _Point, is_logarithmic: bool) -> go.layout.Annotation:
    """Returns a label above and to the left of a point on the frontier.

    It covers no other point, because a point there would be both cheaper and better than the frontier.
    """
    return go.layout.Annotation(
        # On a logarithmic axis, plotly.js takes an annotation's position as a power of ten.
        x=math.log10(point.cost) if is_logarithmic else point.cost,
        y=point.score,
        text=chart_text(point.row.configuration, _MAX_LABEL_LENGTH),
        showarrow=False,
        xanchor="right",
        yanchor="bottom",
        xshift=-9,
        yshift=2,
    )

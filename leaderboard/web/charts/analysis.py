"""Builds two charts of a board's rows: how their task scores are distributed, and score by release date."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

import plotly.graph_objects as go

from leaderboard.core.display import percent
from leaderboard.queries.analysis.breakdowns import RowAtRelease
from leaderboard.queries.analysis.distribution import ScoreCurve
from leaderboard.web.charts.base import (
    GUIDE_COLOUR,
    MAX_LEGEND_NAME_LENGTH,
    Chart,
    chart_text,
    figure_json,
    provider_legend_name,
)
from leaderboard.web.choices import SCORE_LABELS
from leaderboard.web.colours import provider_colour

# A provider's curves share its colour, so each of them takes the next of these styles.
_DASH_STYLES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
GUIDE_LINE = {"color": GUIDE_COLOUR, "width": 1, "dash": "dot"}
# Plotly makes its ticks finer than a day on a short axis, so the dates get at least this margin on each side.
_MIN_MARGIN_DAYS = 14
# The margin is this share of the time between the first and the last date, if that is above the minimum.
_MARGIN_SHARE = 0.05


def distribution_chart(score_curves: Sequence[ScoreCurve], threshold: float) -> Chart:
    """Returns a chart with a curve for each row, which shows its share of tasks at or above each score.

    A vertical line marks `threshold`, the score in percent that the reader chose to rank the rows at.
    """
    curve_count_by_provider = Counter[str | None]()
    traces = []
    for score_curve in score_curves:
        provider = score_curve.who.provider
        dash_style = _DASH_STYLES[curve_count_by_provider[provider] % len(_DASH_STYLES)]
        traces.append(_curve_trace(score_curve, dash_style))
        curve_count_by_provider[provider] += 1
    threshold_line = go.layout.Shape(type="line", x0=threshold, x1=threshold, y0=0, y1=100, line=GUIDE_LINE)
    layout = go.Layout(
        xaxis=percent_axis("Score"),
        yaxis=percent_axis("Tasks at or above it"),
        shapes=[threshold_line],
        showlegend=True,
    )
    return Chart(
        figure=figure_json(traces, layout),
        title="The share of tasks at or above each score",
        description="The share of tasks at or above each score. The table below has the figures.",
    )


def release_date_chart(releases: Sequence[RowAtRelease], figure_name: str) -> Chart | None:
    """Returns a chart of one figure against each model's release date, or None if no row has both.

    `figure_name` is "resolved", "almost" or "pass_rate".
    """
    scored_releases = [release for release in releases if getattr(release, figure_name) is not None]
    if not scored_releases:
        return None
    releases_by_provider: dict[str, list[RowAtRelease]] = {}
    for release in scored_releases:
        releases_by_provider.setdefault(release.who.provider or "", []).append(release)
    traces = [
        _releases_trace(provider, releases_by_provider[provider], figure_name)
        for provider in sorted(releases_by_provider)
    ]
    score_label = SCORE_LABELS[figure_name]
    layout = go.Layout(
        xaxis=_date_axis("Release date", [release.date for release in scored_releases]),
        yaxis={"title": {"text": score_label}, "ticksuffix": "%", "rangemode": "tozero"},
        showlegend=True,
    )
    releases_text = "; ".join(
        f"{release.who.name}, {release.date}, {percent(getattr(release, figure_name))}"
        for release in scored_releases
    )
    return Chart(
        figure=figure_json(traces, layout),
        title=f"{score_label} against release date",
        description=f"{score_label} against release date: {releases_text}.",
    )


def percent_axis(title: str) -> dict[str, object]:
    # The range is a little wider than 0 to 100, so that points at either end are drawn whole.
    return {"title": {"text": title}, "ticksuffix": "%", "range": [-3, 103]}


def _date_axis(title: str, dates: Sequence[date]) -> dict[str, object]:
    first_day = min(dates).toordinal()
    last_day = max(dates).toordinal()
    margin = max(_MIN_MARGIN_DAYS, round(_MARGIN_SHARE * (last_day - first_day)))
    start = date.fromordinal(max(first_day - margin, date.min.toordinal()))
    end = date.fromordinal(min(last_day + margin, date.max.toordinal()))
    return {
        "title": {"text": title},
        "type": "date",
        "range": [start.isoformat(), end.isoformat()],
        "tickformat": "%-d %b<br>%Y",
    }


def _curve_trace(score_curve: ScoreCurve, dash_style: str) -> go.Scatter:
    name = chart_text(score_curve.who.name, MAX_LEGEND_NAME_LENGTH)
    if score_curve.rank is None:
        name += " (partial)"
    elif len(score_curve.who.runs) > 1:
        name += f" (mean of {len(score_curve.who.runs)})"
    # The curve has a value for each whole percentage, so a value's index is its score.
    return go.Scatter(
        mode="lines",
        name=name,
        x=list(range(len(score_curve.curve))),
        y=score_curve.curve,
        line={"color": provider_colour(score_curve.who.provider), "width": 2, "dash": dash_style},
        hovertext=[
            f"{name}<br>{percent(share)} of tasks at {score}% or more"
            for score, share in enumerate(score_curve.curve)
        ],
        hoverinfo="text",
    )


def _releases_trace(provider: str, releases: list[RowAtRelease], figure_name: str) -> go.Scatter:
    return go.Scatter(
        mode="markers",
        name=provider_legend_name(provider),
        x=[release.date.isoformat() for release in releases],
        y=[getattr(release, figure_name) for release in releases],
        customdata=[release.who.page for release in releases],
        hovertext=[
            f"<b>{chart_text(release.who.name)}</b><br>"
            f"{percent(getattr(release, figure_name))}, {release.date}"
            for release in releases
        ],
        hoverinfo="text",
        marker={"color": provider_colour(provider), "size": 11},
        cliponaxis=False,
    )

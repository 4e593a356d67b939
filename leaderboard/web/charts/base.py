"""Defines the record of a chart, and the helpers that make its JSON and escape its text."""

from collections.abc import Iterable
from html import escape
from typing import Any, NamedTuple

import plotly.graph_objects as go

from leaderboard.core.display import shortened

# This grey is for the lines and marks that guide the eye, such as a threshold or a diagonal.
GUIDE_COLOUR = "#858b95"
MAX_LEGEND_NAME_LENGTH = 30


class Chart(NamedTuple):
    """A Plotly figure in its JSON form, with what the page says about it."""

    figure: dict[str, Any]
    # The description stands in for the chart where a reader cannot see it.
    description: str
    # This many of the board's rows are not drawn, because they lack a value for one of the axes.
    rows_left_out: int = 0
    # This plain-text title appears only in a saved image. A page has its own heading above the chart.
    title: str = "Scores"


def figure_json(traces: Iterable[go.Scatter], layout: go.Layout) -> dict[str, Any]:
    """Returns the figure that plotly.js draws.

    `go.Figure` is not used, because it would validate everything a second time and add a default template,
    which makes the page larger and overrides the theme.
    """
    return {"data": [trace.to_plotly_json() for trace in traces], "layout": layout.to_plotly_json()}


def chart_text(text: object, max_length: int = 60) -> str:
    """Returns the text shortened and escaped, because plotly.js reads HTML tags in any text."""
    return escape(shortened(str(text), max_length), quote=False)


def provider_legend_name(provider: str) -> str:
    return chart_text(provider or "Unknown provider", MAX_LEGEND_NAME_LENGTH)

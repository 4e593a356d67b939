"""Builds the Plotly figure that a reader saves as an image of the heatmap. The page itself uses a table."""

from collections.abc import Sequence
from html import escape
from typing import Any

from leaderboard.core.display import shortened
from leaderboard.queries.analysis.distribution import RunScores

_MAX_NAME_LENGTH = 30
_ROW_PIXELS = 16
_MIN_COLUMN_PIXELS = 34
_MIN_WIDTH_PIXELS = 1000
_MARGIN_PIXELS = {"l": 210, "r": 110, "t": 220, "b": 24}
# As in the page's table, the colour deepens with the score, and is solid for the scores that count as Almost.
# Cells hold whole percentages, so the step at 0.945 falls between 94% and 95%.
_COLOUR_SCALE = [[0, "#f4f7fd"], [0.945, "#9bb6e9"], [0.945, "#2a56b8"], [1, "#2a56b8"]]


def heatmap_figure(runs: Sequence[RunScores], rows: Sequence[Any]) -> dict[str, Any]:
    """Returns a Plotly figure of the page's table, which has a row for each task and a column for each run.

    Each of `rows` has a `task_name`, and `cells` in the order of `runs`. A cell's `percent` may be None.
    """
    # `who` holds a run's name and rank. A partial run has no rank.
    run_names = [_label(run.who.name) + ("" if run.who.rank else " (partial)") for run in runs]
    trace = {
        "type": "heatmap",
        "z": [[cell.percent for cell in row.cells] for row in rows],
        "zmin": 0,
        "zmax": 100,
        "text": [["–" if cell.percent is None else str(cell.percent) for cell in row.cells] for row in rows],
        "texttemplate": "%{text}",
        "textfont": {"size": 10},
        "colorscale": _COLOUR_SCALE,
        "colorbar": {"ticksuffix": "%", "lenmode": "pixels", "len": 160, "y": 1, "yanchor": "top"},
    }
    width = _MARGIN_PIXELS["l"] + _MIN_COLUMN_PIXELS * len(runs) + _MARGIN_PIXELS["r"]
    layout = {
        "width": max(width, _MIN_WIDTH_PIXELS),
        "height": _MARGIN_PIXELS["t"] + _ROW_PIXELS * len(rows) + _MARGIN_PIXELS["b"],
        "margin": _MARGIN_PIXELS,
        "xaxis": _axis(run_names) | {"side": "top", "tickangle": -90},
        "yaxis": _axis([_label(row.task_name) for row in rows]) | {"autorange": "reversed"},
    }
    return {"data": [trace], "layout": layout}


def _axis(labels: list[str]) -> dict[str, Any]:
    # Ticks are placed by number, because Plotly would merge two runs or tasks that have the same name.
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "tickfont": {"size": 11},
        "ticks": "",
        "showgrid": False,
        "zeroline": False,
    }


def _label(name: str) -> str:
    return escape(shortened(name, _MAX_NAME_LENGTH), quote=False)

"""Measures in the browser whether a page's tables fit the window."""

from pathlib import Path

WIDTHS = (360, 768, 1360)

_FIND_FAULTS = Path(__file__).with_name("table_faults.js").read_text()
_MOST_FAULTS_AT_A_WIDTH = 5


def table_faults(tab):
    """Resizes the open page to each width, and returns what is cut, broken or out of view in its tables."""
    faults = []
    for width in WIDTHS:
        tab.set_viewport_size({"width": width, "height": 800})
        faults += [f"{width} px: {fault}" for fault in tab.evaluate(_FIND_FAULTS)[:_MOST_FAULTS_AT_A_WIDTH]]
    return faults

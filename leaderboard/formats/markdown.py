"""Writes a ranking as a table in GitHub's flavour of Markdown."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from leaderboard.core.display import number
from leaderboard.core.names import one_line
from leaderboard.formats.score_table import FIGURE_HEADINGS, ScoreRow, ScoreTable

_MARKUP = re.compile(
    r"""
    [\\`*_~\[\]<>&|$\#@]    # These mark up text, or end a cell, wherever they are.
    | :(?=\S)               # A colon may be part of a link or an emoji's code.
    | (?<=www)\.            # An address that starts with www becomes a link.
    | ^[-+]                 # These start a list.
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERED_LIST_START = re.compile(r"^(\d+)([.)])(?= |$)")


def write_markdown(table: ScoreTable) -> str:
    headings = ["Rank", "Model", *FIGURE_HEADINGS]
    alignments = ["--:", ":--", *("--:" for _ in FIGURE_HEADINGS)]
    has_remarks = any(row.remarks for row in table.rows)
    if has_remarks:
        headings.append("Notes")
        alignments.append(":--")

    lines = [f"### {escape_markdown(table.title)}", "", _table_line(headings), _table_line(alignments)]
    lines += [_table_line(_cells(row, has_remarks)) for row in table.rows]
    lines.append("")
    lines += [f"- {escape_markdown(note)}" for note in table.notes_with_legend()]
    if table.url:
        lines.append(f"- Source: <{quote(table.url, safe=':/?&=%#+,[]')}>")
    return "\n".join(lines) + "\n"


def escape_markdown(text: str) -> str:
    """Returns one line of Markdown that shows as exactly this text."""
    escaped = _MARKUP.sub(r"\\\g<0>", one_line(text))
    return _NUMBERED_LIST_START.sub(r"\1\\\2", escaped)


def _cells(row: ScoreRow, has_remarks: bool) -> list[str]:
    cells = [number(row.rank), escape_markdown(row.name)]
    cells += [f"{figure} {interval}".rstrip() for figure, interval in row.figure_cells()]
    if has_remarks:
        cells.append(escape_markdown("; ".join(row.remarks)))
    return cells


def _table_line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"

"""Writes a ranking as a LaTeX table, to be pasted into a paper. It needs no package."""

import re
from collections.abc import Sequence
from string import ascii_lowercase

from leaderboard.core.display import number
from leaderboard.formats.latex_text import UNICODE_COMMAND_DEFINITION, escape_latex
from leaderboard.formats.score_table import FIGURE_HEADINGS, ScoreRow, ScoreTable

# A float cannot continue on the next page, so a long ranking is written as several.
_ROWS_PER_FLOAT = 30


def write_latex(table: ScoreTable) -> str:
    floats = []
    for start in range(0, max(len(table.rows), 1), _ROWS_PER_FLOAT):
        caption = f"{table.title} (continued)" if start else table.title
        floats.append(_float(table, caption, table.rows[start : start + _ROWS_PER_FLOAT]))
    latex = "\n".join(floats)
    if r"\unicodeor" in latex:
        return f"{UNICODE_COMMAND_DEFINITION}\n{latex}"
    return latex


def _float(table: ScoreTable, caption: str, rows: Sequence[ScoreRow]) -> str:
    distinct_remarks = dict.fromkeys(remark for row in rows for remark in row.remarks)
    marks = {remark: _footnote_mark(index) for index, remark in enumerate(distinct_remarks)}
    # A heading of several words takes two lines, which keeps the table within the text's width.
    headings = [_command("shortstack[r]", heading.replace(" a ", r"\\a ")) for heading in FIGURE_HEADINGS]

    notes = [
        _command("textsuperscript", mark) + escape_latex(remark.removesuffix(".")) + "."
        for remark, mark in marks.items()
    ]
    notes += map(escape_latex, table.notes_with_legend())
    if table.url:
        notes.append(f"Source: {_address(table.url)}")

    lines = [
        r"\begin{table*}[tp]",
        _command("caption", escape_latex(caption)),
        r"\smallskip\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        r"\begin{tabular}{@{}rp{0.22\linewidth}rrrrr@{}}",
        r"\hline",
        _table_line([r"\#", "Model", *headings]),
        r"\hline",
        *(_table_line(_cells(row, marks)) for row in rows),
        r"\hline",
        r"\end{tabular}",
        r"\par\smallskip\raggedright\scriptsize",
        *notes,
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _cells(row: ScoreRow, marks: dict[str, str]) -> list[str]:
    name = escape_latex(row.name)
    if row.remarks:
        name += _command("textsuperscript", ",".join(marks[remark] for remark in row.remarks))
    cells = [escape_latex(number(row.rank)), r"\raggedright " + name]
    for figure, interval in row.figure_cells():
        cell = escape_latex(figure)
        if interval:
            cell += r" {\tiny " + interval + "}"
        cells.append(cell)
    return cells


def _address(url: str) -> str:
    """Returns the address in a typewriter font, free to break after each of its parts."""
    parts = re.split(r"(?<=[/?&,])|(?=%)", url)
    return _command("texttt", r"\allowbreak{}".join(map(escape_latex, parts)))


def _footnote_mark(index: int) -> str:
    """Returns a to z, and then aa, bb and so on. A digit would look like part of a model's name."""
    completed_alphabets, position = divmod(index, len(ascii_lowercase))
    return ascii_lowercase[position] * (completed_alphabets + 1)


def _command(name: str, argument: str) -> str:
    return "\\" + name + "{" + argument + "}"


def _table_line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"

"""Writes a ranking as a LaTeX table, to be pasted into a paper. The table needs no LaTeX package."""

import math
import re
from collections.abc import Sequence
from string import ascii_lowercase

from leaderboard.core.display import number
from leaderboard.core.names import one_line
from leaderboard.formats.latex_text import UNICODE_COMMAND_DEFINITION, escape_latex
from leaderboard.formats.score_table import FIGURE_HEADINGS, ScoreRow, ScoreTable

# A float, which is LaTeX's `table*` environment, cannot span pages. So a long ranking is split into several.
_MAX_ROWS_PER_FLOAT = 30
# The columns are the rank, the name, three percentages, the cost and the calls. Each percentage has a second
# column for its confidence interval, so that digits line up.
_COLUMN_SPECIFICATION = r"@{}rp{0.22\linewidth}*{3}{r@{\,}l}rr@{}"
_PERCENTAGE_COUNT = 3
# This matches ten characters of a word if at least five more follow. A long word in a row's name may be
# broken after each match, so that it fits its column.
_START_OF_LONG_WORD = re.compile(r"([^\s-]{10})(?=[^\s-]{5})")


def write_latex(table: ScoreTable) -> str:
    # A table without rows still gets a float, and the rows of a long one are shared out evenly.
    row_count = max(len(table.rows), 1)
    float_count = math.ceil(row_count / _MAX_ROWS_PER_FLOAT)
    rows_per_float = math.ceil(row_count / float_count)
    floats = []
    for start in range(0, row_count, rows_per_float):
        caption = f"{table.title} (continued)" if start else table.title
        floats.append(_table_float(table, caption, table.rows[start : start + rows_per_float]))
    latex = "\n".join(floats)
    # `escape_latex` writes a character that pdfLaTeX lacks with our own command \unicodeor, which the output
    # must then define.
    if r"\unicodeor" in latex:
        return f"{UNICODE_COMMAND_DEFINITION}\n{latex}"
    return latex


def _table_float(table: ScoreTable, caption: str, rows: Sequence[ScoreRow]) -> str:
    distinct_remarks = dict.fromkeys(remark for row in rows for remark in row.remarks)
    mark_by_remark = {remark: _footnote_mark(index) for index, remark in enumerate(distinct_remarks)}
    notes = [
        _command("textsuperscript", mark) + escape_latex(remark.removesuffix(".")) + "."
        for remark, mark in mark_by_remark.items()
    ]
    notes += map(escape_latex, table.notes_with_legend())
    if table.url:
        notes.append(f"Source: {_breakable_url(table.url)}")

    lines = [
        r"\begin{table*}[tp]",
        _command("caption", escape_latex(caption)),
        r"\smallskip\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        _command("begin{tabular}", _COLUMN_SPECIFICATION),
        r"\hline",
        _table_line(_headings()),
        r"\hline",
        *(_table_line(_cells(row, mark_by_remark)) for row in rows),
        r"\hline",
        r"\end{tabular}",
        r"\par\smallskip\raggedright\scriptsize",
        *notes,
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _headings() -> list[str]:
    headings = [r"\#", "Model"]
    for heading in FIGURE_HEADINGS[:_PERCENTAGE_COUNT]:
        headings.append(_command("multicolumn{2}{c}", heading))
    for heading in FIGURE_HEADINGS[_PERCENTAGE_COUNT:]:
        # The heading takes two lines, which keeps the table within the text's width.
        headings.append(_command("shortstack[r]", heading.replace(" ", r"\\", 1)))
    return headings


def _cells(row: ScoreRow, mark_by_remark: dict[str, str]) -> list[str]:
    name = _breakable_name(row.name)
    if row.remarks:
        name += _command("textsuperscript", ",".join(mark_by_remark[remark] for remark in row.remarks))
    cells = [escape_latex(number(row.rank)), r"\raggedright " + name]
    for index, (figure, interval) in enumerate(row.figure_cells()):
        cells.append(escape_latex(figure))
        if index < _PERCENTAGE_COUNT:
            cells.append(r"\tiny " + interval if interval else "")
    return cells


def _breakable_name(name: str) -> str:
    """Returns a row's name as LaTeX. A long word may break across lines, or it would overlap the figures."""
    pieces = _START_OF_LONG_WORD.sub("\\1\n", one_line(name)).split("\n")
    return r"\allowbreak{}".join(map(escape_latex, pieces))


def _breakable_url(url: str) -> str:
    """Returns the URL as LaTeX in a typewriter font, with a line break allowed after each of its parts."""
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

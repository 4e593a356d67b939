"""Finds a table's header among its lines, and picks the recognised cells out of each row below it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.layout import looks_like_task_id
from leaderboard.formats.submission import left_out_warning
from leaderboard.formats.tables.columns import Columns, find_columns
from leaderboard.formats.tables.numbers import Cell

MAX_ROWS = 100_000
MAX_COLUMNS = 500
# Empty lines are not rows, but reading them takes time too.
_MAX_LINES = 20 * MAX_ROWS
# A title or notes may come before the header, which must be within this many lines.
_HEADER_SEARCH_LINES = 50

# A line of a CSV file or of a worksheet is its number and all of its cells.
Line = tuple[int, list[Cell]]


class SheetRow(NamedTuple):
    line: int
    # The cells are keyed by their column's meaning.
    cells: dict[str, Cell]
    # The cells of optional metrics are kept apart, because they must not affect how the others are read.
    optional_cells: dict[str, Cell]


@dataclass
class Sheet:
    """A table's columns, and its rows that are not empty."""

    columns: Columns
    rows: list[SheetRow] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # A last line with fewer cells than the header may mean that the file was cut off.
    last_line_is_short: bool = False


def starts_with_table(lines: Iterator[Line], name: str) -> bool:
    """Returns whether the first lines include a header."""
    return build_sheet(islice(lines, _HEADER_SEARCH_LINES), name) is not None


def build_sheet(lines: Iterator[Line], name: str, *, refuse_extra_cells: bool = False) -> Sheet | None:
    """Returns the table in the lines, or None if they have no header."""
    columns = _find_header(lines)
    if columns is None:
        return None
    problems = columns.problems(name)
    if problems:
        raise LeaderboardError(*problems)
    sheet = Sheet(columns=columns)
    positions = {meaning: matches[0] for meaning, matches in columns.matches.items()}
    optional_positions = _optional_positions(columns, name, sheet.warnings)
    width = len(columns.headers)
    for line, cells in lines:
        if len(sheet.rows) == MAX_ROWS or line > _MAX_LINES:
            raise LeaderboardError(f"{name} has over {MAX_ROWS:,} rows, the limit for a table.")
        if refuse_extra_cells and any(map(_has_content, cells[width:])):
            raise LeaderboardError(
                f"{name}, line {line}, has more cells than the header. Quote values that hold the separator."
            )
        sheet.last_line_is_short = len(cells) < width
        padded_cells = cells + [""] * (width - len(cells))
        row_cells = {meaning: padded_cells[position] for meaning, position in positions.items()}
        row_cells["task"] = _task_cell(padded_cells, columns)
        repeats_header = row_cells["task"] == columns.header("task")
        if any(map(_has_content, row_cells.values())) and not repeats_header:
            optional_cells = {
                metric: padded_cells[position] for metric, position in optional_positions.items()
            }
            sheet.rows.append(SheetRow(line=line, cells=row_cells, optional_cells=optional_cells))
    return sheet


def _find_header(lines: Iterator[Line]) -> Columns | None:
    """Consumes the lines up to and including the header, and returns its columns."""
    for _, cells in islice(lines, _HEADER_SEARCH_LINES):
        columns = find_columns(cells)
        if columns:
            return columns
    return None


def _optional_positions(columns: Columns, name: str, warnings: list[str]) -> dict[str, int]:
    """Returns the position of each optional metric's column. A doubled one is left out with a warning."""
    positions = {}
    for metric_name, matches in columns.optional_matches.items():
        if len(matches) == 1:
            positions[metric_name] = matches[0]
        else:
            problem = f"{name} has one column more than once: {columns.joined_headers(matches)}."
            warnings.append(left_out_warning(metric_name, [problem]))
    return positions


def _task_cell(cells: list[Cell], columns: Columns) -> Cell:
    """Returns the first task cell that looks like an id, or else the one with the likeliest header."""
    for position in columns.task_positions:
        if looks_like_task_id(str(cells[position])):
            return cells[position]
    return cells[columns.matches["task"][0]]


def _has_content(cell: Cell) -> bool:
    return bool(str(cell).strip())

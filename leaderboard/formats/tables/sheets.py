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
# Empty lines do not count towards MAX_ROWS, so they need a limit of their own.
_MAX_LINES = 20 * MAX_ROWS
# A title or notes may come before the header, which must be within this many lines.
_HEADER_SEARCH_LINES = 50

# A line of a CSV file or of a worksheet is a pair of its line number and its cells.
Line = tuple[int, list[Cell]]


class SheetRow(NamedTuple):
    line_number: int
    # The cells are keyed by standard column name, such as `task` or `score`.
    cells: dict[str, Cell]
    # A later column, such as `seconds` or `resolved`, is one that this site's first release did not read. Its
    # cells are kept apart, so that a table which that release imported still reads the same: they must not
    # affect which rows count as empty or repeated, or which decimal mark is assumed.
    later_column_cells: dict[str, Cell]
    # If a table has two columns for one quantity, such as `score` and `pass_rate`, the one that is not read
    # is a rival. `rival_cells` has the rivals' cells, keyed by their positions in the header.
    rival_cells: dict[int, Cell]


@dataclass
class Sheet:
    """A table's columns, and its rows that are not empty."""

    columns: Columns
    rows: list[SheetRow] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # A last line with fewer cells than the header may mean that the file was cut off.
    last_line_is_short: bool = False
    # Messages put this word before a row's number. It is `row` for JSON, whose rows need not be lines.
    row_noun: str = "line"


def has_header_row(lines: Iterator[Line]) -> bool:
    """Returns whether a header row is among the first `_HEADER_SEARCH_LINES` lines."""
    return _find_header(lines) is not None


def build_sheet(lines: Iterator[Line], file_name: str, *, refuse_extra_cells: bool = False) -> Sheet | None:
    """Returns the table in the lines, or None if they have no header.

    With `refuse_extra_cells`, a row with content beyond the header's last column is an error.
    """
    columns = _find_header(lines)
    if columns is None:
        return None
    problems = columns.problems(file_name)
    if problems:
        raise LeaderboardError(*problems)
    sheet = Sheet(columns=columns)
    positions = {
        column_name: header_positions[0]
        for column_name, header_positions in columns.positions_by_column.items()
    }
    position_by_later_column = _usable_later_positions(columns, file_name, sheet.warnings)
    width = len(columns.headers)
    for line_number, cells in lines:
        if len(sheet.rows) == MAX_ROWS or line_number > _MAX_LINES:
            raise LeaderboardError(f"{file_name} has over {MAX_ROWS:,} rows, the limit for a table.")
        if refuse_extra_cells and any(map(_has_content, cells[width:])):
            raise LeaderboardError(
                f"{file_name}, line {line_number}, has more cells than the header. "
                "Quote values that hold the separator."
            )
        sheet.last_line_is_short = len(cells) < width
        padded_cells = cells + [""] * (width - len(cells))
        row_cells = {column_name: padded_cells[position] for column_name, position in positions.items()}
        row_cells["task"] = _task_cell(padded_cells, columns)
        repeats_header = row_cells["task"] == columns.header("task")
        if any(map(_has_content, row_cells.values())) and not repeats_header:
            sheet.rows.append(
                SheetRow(
                    line_number=line_number,
                    cells=row_cells,
                    later_column_cells={
                        name: padded_cells[position] for name, position in position_by_later_column.items()
                    },
                    rival_cells={
                        position: padded_cells[position] for position in columns.column_by_rival_position
                    },
                )
            )
    return sheet


def _find_header(lines: Iterator[Line]) -> Columns | None:
    """Consumes the lines up to and including the header, and returns its columns."""
    for _, cells in islice(lines, _HEADER_SEARCH_LINES):
        columns = find_columns(cells)
        if columns:
            return columns
    return None


def _usable_later_positions(columns: Columns, file_name: str, warnings: list[str]) -> dict[str, int]:
    """Returns the position of each later column.

    If the header has such a column twice, the column is left out, with a warning.
    """
    positions = {}
    for column_name, header_positions in columns.positions_by_later_column.items():
        if len(header_positions) == 1:
            positions[column_name] = header_positions[0]
        else:
            problem = (
                f"{file_name} has one column more than once: {columns.joined_headers(header_positions)}."
            )
            warnings.append(left_out_warning(column_name, [problem]))
    return positions


def _task_cell(cells: list[Cell], columns: Columns) -> Cell:
    """Returns the cell that names a row's task, where several columns may do so, such as `id` and `name`.

    It is the first such cell that looks like a task id, or else the cell under the header that is likeliest
    to mean a task: `task_id` is preferred to `name`, for example.
    """
    for position in columns.task_positions:
        if looks_like_task_id(str(cells[position])):
            return cells[position]
    return cells[columns.positions_by_column["task"][0]]


def _has_content(cell: Cell) -> bool:
    return bool(str(cell).strip())

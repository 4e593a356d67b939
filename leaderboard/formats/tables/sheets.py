"""The cells of a CSV, TSV or .xlsx file, from its header down."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from leaderboard.core.display import shortened, size
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import one_line
from leaderboard.formats.limits import LimitError, Limits
from leaderboard.formats.submission import left_out_warning
from leaderboard.formats.tables.columns import Columns, find_columns
from leaderboard.formats.tables.numbers import Cell, Number
from leaderboard.formats.text import as_utf8

MAX_ROWS = 100_000
MAX_COLUMNS = 500
# A workbook takes some fifty times its size in memory.
MAX_WORKBOOK_BYTES = 16 * 2**20
MAX_LINE_LENGTH = 2**20
_HEADER_WITHIN = 50

Line = tuple[int, list[Cell]]


class SheetRow(NamedTuple):
    line: int
    # The cells by their column's meaning.
    cells: dict[str, Cell]
    # The cells of optional metrics are kept apart, because they must not affect how the others are read.
    optional_cells: dict[str, Cell]


@dataclass
class Sheet:
    columns: Columns
    rows: list[SheetRow] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Its last row has fewer cells than its header.
    ends_short: bool = False


def read_sheet(data: bytes, name: str, limits: Limits) -> Sheet:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise LeaderboardError(
            f"{name} is an old or encrypted Excel file. Save it as a plain .xlsx or as CSV."
        )
    sheet = _workbook(data, name, limits) if data.startswith(b"PK\x03\x04") else _delimited(data, name)
    if sheet is None:
        raise LeaderboardError(
            f"{name} has no results. A table needs a header with a task column, such as `task` or "
            "`instance_id`, and either `score` or both `passed` and `total`."
        )
    return sheet


def _sheet(lines: Iterator[Line], name: str, strict_width: bool = False) -> Sheet | None:
    columns = next(filter(None, (find_columns(cells) for _, cells in islice(lines, _HEADER_WITHIN))), None)
    if columns is None:
        return None
    if columns.problems:
        raise LeaderboardError(*(f"{name} {problem}." for problem in columns.problems))
    sheet, positions = Sheet(columns), columns.positions
    optional_positions = {}
    for metric_name, matches in columns.optional_matches.items():
        if len(matches) == 1:
            optional_positions[metric_name] = matches[0]
        else:
            headers = " and ".join(columns.headers[position] for position in matches)
            problem = f"{name} has one column more than once: {headers}."
            sheet.warnings.append(left_out_warning(metric_name, [problem]))
    for number, cells in lines:
        if len(sheet.rows) == MAX_ROWS or number > 20 * MAX_ROWS:
            raise LeaderboardError(f"{name} has over {MAX_ROWS:,} rows, the limit for a table.")
        if strict_width and any(str(cell).strip() for cell in cells[len(columns.headers) :]):
            raise LeaderboardError(
                f"{name}, line {number}, has more cells than the header. "
                "Quote values that hold the separator."
            )
        sheet.ends_short = len(cells) < len(columns.headers)
        padded = cells + [""] * (len(columns.headers) - len(cells))
        row = {meaning: padded[at] for meaning, at in positions.items()}
        # Every task's id holds two underscores.
        row["task"] = next(
            (padded[at] for at in columns.task_positions if "__" in str(padded[at])), row["task"]
        )
        if any(str(cell).strip() for cell in row.values()) and row["task"] != columns.header("task"):
            optional_cells = {metric: padded[position] for metric, position in optional_positions.items()}
            sheet.rows.append(SheetRow(line=number, cells=row, optional_cells=optional_cells))
    return sheet


def _delimited(data: bytes, name: str) -> Sheet | None:
    text = as_utf8(data, name)
    for delimiter in ",;\t|":
        if _sheet(islice(_records(text, name, delimiter, strict=False), _HEADER_WITHIN), name):
            sheet = _sheet(_records(text, name, delimiter, strict=True), name, strict_width=True)
            unfinished = sheet and sheet.ends_short and not text.endswith((b"\n", b"\r"))
            if sheet and unfinished and sheet.rows and "__" in str(sheet.rows[-1][1]["task"]):
                raise LeaderboardError(
                    f"{name} is cut off: line {sheet.rows[-1][0]} stops before its last column."
                )
            return sheet
    return None


def _records(text: bytes, name: str, delimiter: str, strict: bool) -> Iterator[Line]:
    reader = csv.reader(_lines(text, name), delimiter=delimiter, skipinitialspace=True, strict=strict)
    start = 1
    try:
        for cells in reader:
            yield start, list(cells[:MAX_COLUMNS])
            start = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise LeaderboardError(
                f"{name} is cut off or has a stray quote at line {start}: {error}."
            ) from None


def _lines(text: bytes, name: str) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(text.rstrip(b"\x1a\0")), "utf-8", newline="")
    while line := stream.readline(MAX_LINE_LENGTH):
        if len(line) == MAX_LINE_LENGTH:
            raise LeaderboardError(
                f"{name} has a line of over {size(MAX_LINE_LENGTH)}, the limit for a table."
            )
        yield line


def _workbook(data: bytes, name: str, limits: Limits) -> Sheet | None:
    # Here, because it is slow to load. It parses with defusedxml, so entities cannot expand.
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.infolist()
        if sum(part.file_size for part in parts) > limits.parsed_bytes:
            raise LimitError(f"{name} unpacks to over {size(limits.parsed_bytes)}.", "PARSED_BYTES")
        if sum(part.file_size for part in parts) > MAX_WORKBOOK_BYTES:
            raise LeaderboardError(
                f"{name} unpacks to over {size(MAX_WORKBOOK_BYTES)}, the limit for a workbook."
            )
        if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
            raise zipfile.BadZipFile("unusual compression")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            return _first_table(sorted(book.worksheets, key=lambda page: page.sheet_state != "visible"), name)
    except LeaderboardError:
        raise
    except Exception as error:
        # openpyxl raises nearly every kind of error on a damaged file.
        raise LeaderboardError(
            f"{name} is not a readable workbook: {shortened(one_line(str(error)), 200)}"
        ) from None


def _first_table(pages: Iterable[Any], name: str) -> Sheet | None:
    first = None
    for page in pages:
        if first is None:
            first = _sheet(_page_lines(page), name)
        elif _sheet(islice(_page_lines(page), _HEADER_WITHIN), name):
            first.warnings.append(f"Only the first table is read, and not the sheet {one_line(page.title)}.")
    return first


def _page_lines(page: Any) -> Iterator[Line]:
    # Some programs write a size that is too small, which would cut the table off.
    page.reset_dimensions()
    for number, cells in enumerate(page.iter_rows(), 1):
        yield number, list(map(_cell, cells[:MAX_COLUMNS]))


def _cell(cell: Any) -> Cell:
    if isinstance(cell.value, bool) or not isinstance(cell.value, int | float):
        return "" if cell.value is None else str(cell.value)
    value = Decimal(repr(cell.value))
    if currency := re.search("[€£¥]", cell.number_format):
        return f"{currency[0]}{value}"
    # In quotes or after a backslash, a percent sign is only decoration.
    is_percent = "%" in cell.number_format.replace('"%"', "").replace("\\%", "")
    return Number(value.scaleb(2), True) if is_percent else Number(value)

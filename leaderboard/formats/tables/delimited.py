"""Reads the table in a CSV or TSV file."""

import csv
import io
from collections.abc import Iterator

from leaderboard.core.display import size
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.layout import looks_like_task_id
from leaderboard.formats.tables.sheets import MAX_COLUMNS, Line, Sheet, build_sheet, has_header_row
from leaderboard.formats.text import as_utf8

MAX_LINE_LENGTH = 2**20
_DELIMITERS = (",", ";", "\t", "|")
# Some programs end a file with DOS's end-of-file character, or pad it with zero bytes.
_END_PADDING = b"\x1a\0"
_MAX_CELL_LENGTH = 16 * MAX_LINE_LENGTH

# The csv module has one limit for the whole process. Its default, 128 KiB, is too low for a cell with a log.
csv.field_size_limit(_MAX_CELL_LENGTH)


def read_delimited(data: bytes, file_name: str) -> Sheet | None:
    """Tries each delimiter, and returns the table for the first that gives a header row, or else None."""
    utf8_data = as_utf8(data, file_name)
    for delimiter in _DELIMITERS:
        # With the wrong delimiter, good quoting looks broken. So the search for the header is not strict.
        if has_header_row(_split_lines(utf8_data, file_name, delimiter, strict=False)):
            lines = _split_lines(utf8_data, file_name, delimiter, strict=True)
            sheet = build_sheet(lines, file_name, refuse_extra_cells=True)
            if sheet:
                _refuse_if_cut_off(sheet, utf8_data, file_name)
            return sheet
    # A UTF-16 file that is cut off in the middle of a character cannot be decoded as UTF-16. It is then read
    # as one character for each byte, which leaves zero bytes in the text.
    if b"\0" in utf8_data.rstrip(_END_PADDING):
        raise LeaderboardError(
            f"{file_name} is not readable text: it is cut off, damaged or not a table. "
            "Save it again as CSV in UTF-8."
        )
    return None


def _refuse_if_cut_off(sheet: Sheet, utf8_data: bytes, file_name: str) -> None:
    stops_inside_line = sheet.last_line_is_short and not utf8_data.endswith((b"\n", b"\r"))
    if not stops_inside_line or not sheet.rows:
        return
    last_row = sheet.rows[-1]
    # A last line with fewer cells than the header is taken as a footnote, unless it names a task.
    if looks_like_task_id(str(last_row.cells["task"])):
        raise LeaderboardError(
            f"{file_name} is cut off: line {last_row.line_number} stops before its last column."
        )


def _split_lines(utf8_data: bytes, file_name: str, delimiter: str, *, strict: bool) -> Iterator[Line]:
    """Yields the line number and the cells of each CSV record.

    Broken quoting raises an error if `strict` is set. Otherwise the reading stops silently at the first
    record that cannot be parsed.
    """
    reader = csv.reader(
        _text_lines(utf8_data, file_name), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    # A quoted cell may span lines, and a record has the number of its first line.
    first_line_number = 1
    try:
        for cells in reader:
            yield first_line_number, list(cells[:MAX_COLUMNS])
            first_line_number = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise LeaderboardError(
                f"{file_name} is cut off or has a stray quote at line {first_line_number}: {error}."
            ) from None


def _text_lines(utf8_data: bytes, file_name: str) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(utf8_data.rstrip(_END_PADDING)), "utf-8", newline="")
    while line := stream.readline(MAX_LINE_LENGTH):
        if len(line) == MAX_LINE_LENGTH:
            raise LeaderboardError(
                f"{file_name} has a line of over {size(MAX_LINE_LENGTH)}, the limit for a table."
            )
        yield line

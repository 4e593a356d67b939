"""Reads the first table in an .xlsx workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from leaderboard.core.display import shortened, size
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import one_line
from leaderboard.formats.archives import SAFE_ZIP_METHODS
from leaderboard.formats.limits import LimitError, Limits
from leaderboard.formats.tables.numbers import OTHER_CURRENCY_CODE, OTHER_CURRENCY_SIGN, Cell, Number
from leaderboard.formats.tables.sheets import MAX_COLUMNS, Line, Sheet, build_sheet, has_header_row

# The limit is on the unpacked size. It is low because a workbook takes about fifty times that in memory.
MAX_WORKBOOK_BYTES = 16 * 2**20
_MAX_CAUSE_LENGTH_IN_ERROR = 200
# A cell's number format gives a currency by its sign, or by a code such as `[$CHF]`.
_OTHER_CURRENCY = re.compile(rf"{OTHER_CURRENCY_SIGN.pattern}|(?<=\[\$){OTHER_CURRENCY_CODE.pattern}")
# In a number format, `_€` only leaves as much room as a € would take.
_PADDING = re.compile("_.")
_QUOTED_OR_ESCAPED_TEXT = re.compile(r'"[^"]*"|\\.')


def read_workbook(data: bytes, file_name: str, limits: Limits) -> Sheet | None:
    """Returns the table on the first worksheet that has one, or None. Hidden worksheets are tried last."""
    # openpyxl is slow to load, so it is imported here. It parses with defusedxml, so entities cannot expand.
    import openpyxl

    try:
        _check_safe_to_unpack(data, file_name, limits)
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False
            )
            visible_first = sorted(
                workbook.worksheets, key=lambda worksheet: worksheet.sheet_state != "visible"
            )
            return _first_table(visible_first, file_name)
    except LeaderboardError:
        raise
    except Exception as error:
        # openpyxl raises nearly every kind of error on a damaged file.
        cause = shortened(one_line(str(error)), _MAX_CAUSE_LENGTH_IN_ERROR)
        raise LeaderboardError(f"{file_name} is not a readable workbook: {cause}") from None


def _check_safe_to_unpack(data: bytes, file_name: str, limits: Limits) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    unpacked_bytes = sum(member.file_size for member in members)
    if unpacked_bytes > limits.parsed_bytes:
        raise LimitError(f"{file_name} unpacks to over {size(limits.parsed_bytes)}.", "PARSED_BYTES")
    if unpacked_bytes > MAX_WORKBOOK_BYTES:
        raise LeaderboardError(
            f"{file_name} unpacks to over {size(MAX_WORKBOOK_BYTES)}, the limit for a workbook."
        )
    if any(member.compress_type not in SAFE_ZIP_METHODS for member in members):
        raise zipfile.BadZipFile("unusual compression")


def _first_table(worksheets: Iterable[Any], file_name: str) -> Sheet | None:
    table = None
    for worksheet in worksheets:
        if table is None:
            table = build_sheet(_worksheet_lines(worksheet), file_name)
        elif has_header_row(_worksheet_lines(worksheet)):
            table.warnings.append(
                f"Only the first table is read, and not the sheet {one_line(worksheet.title)}."
            )
    return table


def _worksheet_lines(worksheet: Any) -> Iterator[Line]:
    # A worksheet records its own range of cells. Some programs write too small a range, which would make
    # openpyxl cut the table off.
    worksheet.reset_dimensions()
    for line_number, excel_cells in enumerate(worksheet.iter_rows(), 1):
        yield line_number, list(map(_to_cell, excel_cells[:MAX_COLUMNS]))


def _to_cell(excel_cell: Any) -> Cell:
    if excel_cell.value is None:
        return ""
    if isinstance(excel_cell.value, bool) or not isinstance(excel_cell.value, int | float):
        return str(excel_cell.value)
    value = Decimal(repr(excel_cell.value))
    currency_sign = _OTHER_CURRENCY.search(_PADDING.sub("", excel_cell.number_format))
    if currency_sign:
        # Costs must be in US dollars. An amount in another currency becomes text, such as "€5", so that it is
        # refused just as in a CSV file.
        return f"{currency_sign[0]}{value}"
    # In an Excel number format, a quoted or escaped % is only displayed, and does not scale the value.
    is_percent = "%" in _QUOTED_OR_ESCAPED_TEXT.sub("", excel_cell.number_format)
    if is_percent:
        # Excel stores 75% as 0.75, so the decimal point moves by two places.
        return Number(value=value.scaleb(2), is_percent=True)
    return Number(value=value)

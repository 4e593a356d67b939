"""Writes CSV that a spreadsheet can open without running a cell as a formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from gzip import GzipFile
from typing import IO

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    output = io.StringIO()
    _write_rows(output, header, rows)
    return output.getvalue()


def write_csv_file(
    file: IO[bytes] | GzipFile, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Writes the rows to the file in UTF-8 as they come, and leaves the file open."""
    output = io.TextIOWrapper(file, encoding="utf-8", newline="")
    _write_rows(output, header, rows)
    output.detach()


def _write_rows(output: IO[str], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(output)
    writer.writerow(header)
    for row in rows:
        writer.writerow(map(_format_cell, row))


def _format_cell(cell: object) -> object:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS):
        # A leading apostrophe makes a spreadsheet treat the cell as text.
        return f"'{cell}"
    return cell

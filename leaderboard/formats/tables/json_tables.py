"""Reads a table that is written as JSON or as JSON Lines."""

import io
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice

import msgspec

from leaderboard.core.display import first_few
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import one_line
from leaderboard.core.problems import Code
from leaderboard.formats.documents import MAX_JSON_VALUES, decode_raw, json_text, load_json
from leaderboard.formats.tables.columns import find_columns
from leaderboard.formats.tables.numbers import Cell, Number
from leaderboard.formats.tables.set_up import SET_UP_COLUMN_NAMES
from leaderboard.formats.tables.sheets import MAX_COLUMNS, MAX_ROWS, Line, Sheet, build_sheet
from leaderboard.formats.text import refuse_lfs_pointer

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

# This many bytes are searched for the bracket that opens a JSON file.
_BYTES_SEARCHED_FOR_START = 400
# This matches `{`, `[{` or `[]`. A `[` alone does not prove that a file is JSON, because the title above a
# CSV table may start with one.
_JSON_START = re.compile(r"\s*(\{|\[\s*[{\]])")
_JSON_LINES_START = re.compile(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{")
_JSON_NUMBER = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?([eE][+-]?[0-9]{1,3})?")
_OBJECT_DECODER = msgspec.json.Decoder(dict[str, msgspec.Raw])
_ARRAY_DECODER = msgspec.json.Decoder(list[msgspec.Raw])
_STRING_DECODER = msgspec.json.Decoder(str)

# A wrapper is an object around the rows, as in `{"model": "X", "results": [...]}`. It may state these
# columns once for all of the rows.
_WRAPPER_COLUMN_NAMES = ("model", "effort", "provider", "agent", "run_id", *SET_UP_COLUMN_NAMES)
# A longer value in a wrapper is ignored. Each row gets its own copy, which would take much memory.
_MAX_WRAPPER_VALUE_BYTES = 2000

# A record is one row's unparsed values by their keys.
_Record = dict[str, msgspec.Raw]


def is_json(data: bytes, file_name: str) -> bool:
    """Returns whether a file is JSON or JSON Lines, by its name or by how it starts."""
    starts_as_json = _JSON_START.match(json_text(data[:_BYTES_SEARCHED_FOR_START])) is not None
    return starts_as_json or file_name.lower().endswith(JSON_SUFFIXES)


def is_json_list_or_lines(data: bytes) -> bool:
    """Returns whether a JSON file is a list or is JSON Lines, and so can be nothing but a table."""
    text = json_text(data)
    return text.lstrip().startswith("[") or _JSON_LINES_START.match(text) is not None


def read_json_table(data: bytes, file_name: str) -> Sheet | None:
    """Returns the table in a file, or None if the file is valid but holds none, as a score.json does."""
    refuse_lfs_pointer(data, file_name)
    # Commas separate JSON values, so counting them limits the number of values before any is parsed.
    if data.count(b",") > MAX_JSON_VALUES:
        raise LeaderboardError(f"{file_name} has over {MAX_JSON_VALUES:,} values, the limit for a JSON file.")
    text = json_text(data)
    if _JSON_LINES_START.match(text):
        return _build_sheet(_records_by_line(text, file_name), file_name, row_noun="line")
    if text.lstrip().startswith("["):
        records = _as_records(load_json(data, file_name, list[msgspec.Raw]))
    else:
        records = _records_in_object(load_json(data, file_name, dict[str, msgspec.Raw]), file_name)
    return _build_sheet(dict(enumerate(records, 1)), file_name, row_noun="row")


def _records_by_line(text: str, file_name: str) -> dict[int, _Record]:
    lines = enumerate(io.StringIO(text, newline=None), 1)
    filled_lines = ((line_number, line) for line_number, line in lines if line.strip())
    return {
        line_number: _parse_line(line, line_number, file_name)
        for line_number, line in islice(filled_lines, MAX_ROWS + 1)
    }


def _parse_line(line: str, line_number: int, file_name: str) -> _Record:
    try:
        return load_json(line.rstrip().encode(), f"{file_name}, line {line_number},", dict[str, msgspec.Raw])
    except LeaderboardError as error:
        # The line was parsed by itself, so the error's "at line 1" would mislead.
        raise LeaderboardError(str(error).replace(" at line 1", "")) from None


def _records_in_object(document: _Record, file_name: str) -> list[_Record]:
    """Returns the rows of a table that is written as one JSON object.

    The object may be `{"results": [row, ...]}` under any key, `{column: {row: value}}`, `{task: {column:
    value}}`, or a single row.
    """
    # Only an eval.json has this key, and it is not a table.
    if "test_results" in document:
        return []
    table_by_key = {}
    for key, value in document.items():
        if _first_byte(value) == b"[":
            records = _as_records(decode_raw(value, _ARRAY_DECODER))
            if find_columns(_headers(records)):
                table_by_key[one_line(key)] = records
    if len(table_by_key) > 1:
        raise LeaderboardError(
            f"{file_name} holds several tables ({first_few(list(table_by_key))}). Keep one.",
            code=Code.AMBIGUOUS,
        )
    if table_by_key:
        return _with_wrapper_values(next(iter(table_by_key.values())), document)
    if find_columns(_headers([document])):
        return _records_from_columns(document)
    return _records_keyed_by_task(document)


def _with_wrapper_values(records: list[_Record], wrapper: _Record) -> list[_Record]:
    """Copies the wrapper's model, set-up and the like to each record that lacks them. Returns the records."""
    scalar_keys = [
        key
        for key, value in wrapper.items()
        if _first_byte(value) not in (b"[", b"{") and len(value) <= _MAX_WRAPPER_VALUE_BYTES
    ]
    # `find_columns` recognises nothing without a task and a score column, so those two keys are added.
    wrapper_key_by_column = _key_by_wrapper_column(["task", "score", *scalar_keys[:MAX_COLUMNS]])
    record_key_by_column = _key_by_wrapper_column(_headers(records))
    for column_name, wrapper_key in wrapper_key_by_column.items():
        # The records may have their own key for the column, such as `model_name` for `model`.
        key = record_key_by_column.get(column_name, wrapper_key)
        for record in filter(None, records):
            if key not in record or _to_cell(record[key]) == "":
                record[key] = wrapper[wrapper_key]
    return records


def _key_by_wrapper_column(keys: list[str]) -> dict[str, str]:
    """Maps the columns that a wrapper may state to their keys among `keys`, as in {"model": "model_name"}."""
    columns = find_columns(keys)
    # The set-up's columns are among the later columns.
    positions = columns.positions_by_column | columns.positions_by_later_column if columns else {}
    return {name: keys[positions[name][0]] for name in _WRAPPER_COLUMN_NAMES if name in positions}


def _records_from_columns(document: _Record) -> list[_Record]:
    """Returns the rows of `{column: {row: value}}`, which pandas writes, or of an object that is one row."""
    if any(_first_byte(value) != b"{" for value in document.values()):
        return [document]
    record_by_row: dict[str, _Record] = {}
    for header, column in document.items():
        for row_label, value in decode_raw(column, _OBJECT_DECODER).items():
            record_by_row.setdefault(row_label, {})[header] = value
    return list(record_by_row.values())


def _records_keyed_by_task(document: _Record) -> list[_Record]:
    """Returns the rows of `{task: {"score": 0.5}}`, or [] if the first task's keys give no score."""
    records: list[_Record] = []
    for task, value in islice(document.items(), MAX_ROWS + 1):
        record = {"task": msgspec.Raw(msgspec.json.encode(task)), **_as_record(value)}
        if not records and not find_columns(_headers([record])):
            return []
        records.append(record)
    return records


def _as_records(values: list[msgspec.Raw]) -> list[_Record]:
    # One row more than the limit is enough for the table to be refused.
    return [_as_record(value) for value in values[: MAX_ROWS + 1]]


def _as_record(value: msgspec.Raw) -> _Record:
    return decode_raw(value, _OBJECT_DECODER) if _first_byte(value) == b"{" else {}


def _first_byte(value: msgspec.Raw) -> bytes:
    """Returns the first byte of an unparsed JSON value, which shows its type."""
    return bytes(memoryview(value)[:1])


def _headers(records: list[_Record]) -> list[str]:
    """Returns the keys that the records have, in the order in which they first occur."""
    return list(islice(dict.fromkeys(chain.from_iterable(records)), MAX_COLUMNS))


def _build_sheet(record_by_number: dict[int, _Record], file_name: str, *, row_noun: str) -> Sheet | None:
    headers = _headers(list(record_by_number.values()))
    if not find_columns(headers):
        return None
    if len(record_by_number) > MAX_ROWS:
        raise LeaderboardError(f"{file_name} has over {MAX_ROWS:,} rows, the limit for a table.")
    sheet = build_sheet(_as_sheet_lines(headers, record_by_number), file_name)
    if sheet:
        sheet.row_noun = row_noun
    return sheet


def _as_sheet_lines(headers: list[str], record_by_number: dict[int, _Record]) -> Iterator[Line]:
    yield 0, list(headers)
    for number, record in record_by_number.items():
        yield number, [_to_cell(record[header]) if header in record else "" for header in headers]


def _to_cell(value: msgspec.Raw) -> Cell:
    if _first_byte(value) == b'"':
        try:
            return decode_raw(value, _STRING_DECODER)
        except msgspec.DecodeError:
            # The string has half of a surrogate pair, so it is kept as it was written.
            pass
    text = str(value, "utf-8", "replace")
    if _JSON_NUMBER.fullmatch(text):
        return Number(value=Decimal(text))
    return "" if text == "null" else text

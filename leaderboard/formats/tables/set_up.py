"""Reads a run's set-up, such as its time limit, from the columns of a table."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from leaderboard.core.display import first_few
from leaderboard.core.standard_set_up import highest_departure_or_standard
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.submission import left_out_warning
from leaderboard.formats.tables import numbers
from leaderboard.formats.tables.columns import Columns
from leaderboard.formats.tables.numbers import Cell, NumberKind
from leaderboard.formats.tables.rows import TableRow, describe_bad_cell

_UNITS_PER_HOUR = {"h": 1, "m": 60, "s": 3600}
_NUMBER_AND_TIME_UNIT = re.compile(
    r"(?P<number>.*?)\s*(?P<unit>h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)", re.IGNORECASE
)
# A manifest allows six digits for a time limit or for attempts. A table gets the same limit, because an
# exported run states these values in its manifest.
_MAX_HOURS_OR_ATTEMPTS = 999_999
# A time limit in hours is rounded to this many decimals.
_HOURS_DECIMALS = 4
_INTERNET_BY_WORD = {
    "none": False,
    "offline": False,
    "blocked": False,
    "online": True,
    "open": True,
    "allowed": True,
}
_MODE_WITHOUT_INTERNET = re.compile(r"\b(no.?(internet|network)|offline)\b")
_MODE_WITH_INTERNET = re.compile(r"^internet$|\b((open|with).?internet|online)\b")


def _parse_hours(cell: Cell, units_per_hour: int) -> float:
    hours = round(float(numbers.parse(cell, None, NumberKind.AMOUNT).value) / units_per_hour, _HOURS_DECIMALS)
    if not 0 < hours <= _MAX_HOURS_OR_ATTEMPTS:
        raise ValueError("a time limit above 0")
    return hours


def _parse_time_with_unit(cell: Cell) -> float:
    match = _NUMBER_AND_TIME_UNIT.fullmatch(str(cell).strip())
    if not match:
        raise ValueError("a time with its unit, such as 6h")
    return _parse_hours(match["number"], _UNITS_PER_HOUR[match["unit"][0].casefold()])


def _parse_attempts(cell: Cell) -> int:
    attempts = int(numbers.parse(cell, None, NumberKind.COUNT).value)
    if not 0 < attempts <= _MAX_HOURS_OR_ATTEMPTS:
        raise ValueError("a number of attempts, 1 or more")
    return attempts


def _parse_internet(cell: Cell) -> bool:
    word = str(cell).strip().casefold()
    if word in _INTERNET_BY_WORD:
        return _INTERNET_BY_WORD[word]
    return numbers.parse_boolean(cell)


def _internet_in_mode(cell: Cell) -> bool | None:
    """Returns whether the agent had internet access, going by a `mode` cell such as `no-internet`.

    It returns None if the cell does not say.
    """
    mode = str(cell).strip().casefold().replace("_", "-")
    if _MODE_WITHOUT_INTERNET.search(mode):
        return False
    return True if _MODE_WITH_INTERNET.search(mode) else None


class _SetUpColumn(NamedTuple):
    manifest_field: str
    # `parse` returns a cell's value, or raises a ValueError that says what the cell should be.
    parse: Callable[[Cell], float | None]


_SET_UP_COLUMNS = {
    "time_limit": _SetUpColumn("time_limit_hours", _parse_time_with_unit),
    "time_limit_hours": _SetUpColumn(
        "time_limit_hours", lambda cell: _parse_hours(cell, _UNITS_PER_HOUR["h"])
    ),
    "time_limit_minutes": _SetUpColumn(
        "time_limit_hours", lambda cell: _parse_hours(cell, _UNITS_PER_HOUR["m"])
    ),
    "time_limit_seconds": _SetUpColumn(
        "time_limit_hours", lambda cell: _parse_hours(cell, _UNITS_PER_HOUR["s"])
    ),
    "attempts": _SetUpColumn("attempts", _parse_attempts),
    "custom_prompt": _SetUpColumn("custom_prompt", numbers.parse_boolean),
    "internet": _SetUpColumn("internet", _parse_internet),
    "no_internet": _SetUpColumn("internet", lambda cell: not numbers.parse_boolean(cell)),
    "mode": _SetUpColumn("internet", _internet_in_mode),
    "test_feedback": _SetUpColumn("test_feedback", numbers.parse_boolean),
}
SET_UP_COLUMN_NAMES = tuple(_SET_UP_COLUMNS)


def with_set_up(
    manifest: Manifest, rows: list[TableRow], columns: Columns, file_name: str, warnings: list[str]
) -> Manifest:
    """Returns the manifest with the set-up that one run's rows state, and appends to `warnings`.

    If the rows disagree with each other or with the manifest, a value that departs from the benchmark's
    standard set-up is preferred, so that the site's readers are warned of the departure.
    """
    set_up: dict[str, Any] = {}
    for field_name, values in _stated_values(rows, columns, file_name, warnings).items():
        label = f"setup.{field_name}"
        table_value = highest_departure_or_standard(field_name, values)
        if len(values) > 1:
            listed_values = first_few([_as_yaml_text(value) for value in sorted(values)])
            warnings.append(
                f"The rows differ in {label} ({listed_values}). "
                f"The value {_as_yaml_text(table_value)} is taken."
            )
        set_up[field_name] = table_value
        manifest_value = getattr(manifest, field_name)
        if manifest_value not in (None, table_value):
            set_up[field_name] = highest_departure_or_standard(field_name, {manifest_value, table_value})
            warnings.append(
                f"{file_name} contradicts the manifest: {label} is {_as_yaml_text(table_value)} in the "
                f"table and {_as_yaml_text(manifest_value)} in the manifest. "
                f"The value {_as_yaml_text(set_up[field_name])} is taken."
            )
    return replace(manifest, **set_up)


def _stated_values(
    rows: list[TableRow], columns: Columns, file_name: str, warnings: list[str]
) -> dict[str, set[float]]:
    """Returns the values that the rows give for each manifest field, and warns about unusable cells."""
    values_by_field: dict[str, set[float]] = {}
    for column_name, column in _SET_UP_COLUMNS.items():
        if column_name not in rows[0].later_column_cells:
            continue
        header = columns.header(column_name)
        problems = []
        for row in rows:
            cell = row.later_column_cells[column_name]
            # Docker's name for having no network is `none`, which in other columns stands for a blank.
            is_network_column = column_name == "internet" and "network" in header.casefold()
            means_no_network = is_network_column and str(cell).strip().casefold() == "none"
            if numbers.is_blank(cell) and not means_no_network:
                continue
            try:
                value = column.parse(cell)
            except ValueError as error:
                problems.append(describe_bad_cell(cell, f"{file_name}, {row.place}, {header}", str(error)))
                continue
            if value is not None:
                values_by_field.setdefault(column.manifest_field, set()).add(value)
        if problems:
            warnings.append(left_out_warning("set-up", problems))
    return values_by_field


def _as_yaml_text(value: float) -> str:
    return str(value).lower() if isinstance(value, bool) else f"{value:g}"

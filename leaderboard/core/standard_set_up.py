"""Defines ProgramBench's standard set-up: the conditions under which an agent works on a task."""

from collections.abc import Iterable

# This time limit is the one that the official runs' trajectories state.
STANDARD_TIME_LIMIT_HOURS = 6

# A manifest and a configuration both have these fields. In either, None means that the value is not stated.
STANDARD_SET_UP = {
    "time_limit_hours": STANDARD_TIME_LIMIT_HOURS,
    "attempts": 1,
    "custom_prompt": False,
    "internet": False,
    "test_feedback": False,
}
SET_UP_FIELDS = tuple(STANDARD_SET_UP)
# The time limit and the number of attempts may have six digits, as they may in a manifest.
MAX_SET_UP_NUMBER = 999_999


def prevailing_value(field_name: str, stated_values: Iterable[float]) -> float:
    """Returns the highest of a set-up field's stated values that is not standard, or else the standard."""
    values = set(stated_values)
    non_standard_values = values - {STANDARD_SET_UP[field_name]}
    return max(non_standard_values or values)

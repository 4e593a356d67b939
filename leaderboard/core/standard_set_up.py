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
# This is the highest time limit, in hours, and the highest number of attempts. A manifest allows six digits.
MAX_SET_UP_NUMBER = 999_999


def highest_departure_or_standard(field_name: str, stated_values: Iterable[float]) -> float:
    """Returns the value to record when a run's files state one or more values for a set-up field.

    A value that is not standard wins over the standard one, and among such values the highest wins. For
    example, the standard time limit is 6 hours, so limits of 2 and 6 give 2, and limits of 2, 6 and 48 give
    48.
    """
    values = set(stated_values)
    non_standard_values = values - {STANDARD_SET_UP[field_name]}
    return max(non_standard_values or values)

"""Takes medians over tasks, of which some may lack a value."""

import statistics
from collections.abc import Iterable


def median_of_known(values: Iterable[float | None]) -> float | None:
    """Returns the median of the values that are not None, or None if there is no such value."""
    known_values = [value for value in values if value is not None]
    return statistics.median(known_values) if known_values else None

"""Formats numbers and lists for people to read, in the same way on pages and in the terminal."""

import re
from collections.abc import Sequence

from leaderboard.core.figures import MIN_ALMOST_SCORE, MIN_RESOLVED_SCORE

# This dash is shown in place of a value that is not known.
UNKNOWN = "–"

# Percentages are shown with one decimal, so this is the smallest difference that shows.
_SMALLEST_PERCENT_STEP = 0.1
_HALF_A_CENT = 0.005
_TERMINAL_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")
_BYTES_PER_UNIT = {"GiB": 2**30, "MiB": 2**20, "KiB": 2**10}


def percent(value: float | None) -> str:
    """Formats a percentage from 0 to 100. A value below 100 is never shown as 100.0%."""
    if value is None:
        return UNKNOWN
    return _format_percent(value, never_round_up_to=[100])


def task_percent(score: float | None) -> str:
    """Formats a task's score from 0 to 1. It is never rounded up to 95% (Almost) or 100% (Resolved)."""
    if score is None:
        return UNKNOWN
    missed_thresholds = [
        100 * threshold for threshold in (MIN_ALMOST_SCORE, MIN_RESOLVED_SCORE) if score < threshold
    ]
    return _format_percent(100 * score, never_round_up_to=missed_thresholds)


def _format_percent(value: float, never_round_up_to: Sequence[float]) -> str:
    shown_value = value
    for threshold in never_round_up_to:
        if value < threshold:
            shown_value = min(shown_value, threshold - _SMALLEST_PERCENT_STEP)
    return f"{shown_value:.1f}%"


def dollars(value: float | None) -> str:
    """Formats a cost. A tiny one is not rounded down to look free."""
    if value is None:
        return UNKNOWN
    if 0 < value < _HALF_A_CENT:
        return "<$0.01"
    return f"${value:,.2f}"


def number(value: float | None) -> str:
    """Formats a number without decimals, such as `1,234`."""
    return UNKNOWN if value is None else f"{value:,.0f}"


def duration(seconds: float | None) -> str:
    """Returns a duration in its two largest units, such as `8 min 37 s` or `2 h 5 min`."""
    if seconds is None:
        return UNKNOWN
    minutes, spare_seconds = divmod(round(seconds), 60)
    hours, spare_minutes = divmod(minutes, 60)
    if hours:
        return f"{hours:,} h {spare_minutes} min"
    if minutes:
        return f"{minutes} min {spare_seconds} s"
    return f"{spare_seconds} s"


def size(byte_count: int) -> str:
    """Formats a size in the largest unit that it fills, such as `1.5 MiB`."""
    for unit, unit_bytes in _BYTES_PER_UNIT.items():
        if byte_count >= unit_bytes:
            return f"{byte_count / unit_bytes:.4g} {unit}"
    return f"{byte_count} bytes"


def plural(count: int, noun: str) -> str:
    """Returns a count with its noun, such as `1 test` or `1,200 tests`."""
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


def first_few(names: Sequence[str], shown: int = 3) -> str:
    """Lists the first names and counts the rest, as in `a, b, c and 12 more`."""
    first_names = ", ".join(names[:shown])
    if len(names) <= shown:
        return first_names
    return f"{first_names} and {len(names) - shown:,} more"


def shortened(text: str, limit: int) -> str:
    """Cuts a text that is longer than the limit, and ends it with an ellipsis within that limit."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def without_middle(output: str, max_length: int, *, around_note: str = "\n\n") -> str:
    """Replaces the middle of a long output with a note that says how many characters were left out.

    The end is kept as well as the start, because an error is usually at the end. `around_note` is put before
    and after the note.
    """
    characters_left_out = len(output) - max_length
    if characters_left_out <= 0:
        return output
    start = output[: max_length // 2]
    end = output[-max_length // 2 :]
    return f"{start}{around_note}[{characters_left_out:,} characters left out]{around_note}{end}"


def without_colour_codes(output: str) -> str:
    return _TERMINAL_COLOUR_CODE.sub("", output)

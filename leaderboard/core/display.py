"""Numbers and lists as people read them, the same on pages and in the terminal."""

from collections.abc import Sequence

from leaderboard.core.figures import ALMOST, RESOLVED

UNKNOWN = "–"


def percent(value: float | None) -> str:
    """A figure from 0 to 100. Only a true 100 shows as one."""
    return UNKNOWN if value is None else _rounded_below(value, [100])


def task_percent(score: float | None) -> str:
    """A task's score from 0 to 1, never rounded up into Almost or Resolved."""
    if score is None:
        return UNKNOWN
    return _rounded_below(100 * score, [100 * limit for limit in (ALMOST, RESOLVED) if score < limit])


def _rounded_below(value: float, thresholds: Sequence[float]) -> str:
    ceilings = [threshold - 0.1 for threshold in thresholds if value < threshold]
    return f"{min([value, *ceilings]):.1f}%"


def dollars(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return "<$0.01" if 0 < value < 0.005 else f"${value:,.2f}"


def number(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}"


def size(count: int) -> str:
    for unit, factor in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if count >= factor:
            return f"{count / factor:.4g} {unit}"
    return f"{count} bytes"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(names: Sequence[str], shown: int = 3) -> str:
    """`a, b, c and 12 more`."""
    rest = len(names) - shown
    return ", ".join(names[:shown]) + (f" and {rest:,} more" if rest > 0 else "")


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"

"""Waits for as long as a busy server asks in its `Retry-After` header."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_MAX_SECONDS_PER_SLEEP = 1


def seconds_to_wait(retry_after: str) -> float | None:
    """Returns the wait that the header gives as seconds or as a date, or None if it gives neither."""
    text = retry_after.strip()
    if text.isascii() and text.isdigit():
        return float(text)
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    # One of HTTP's date formats names no time zone, and means UTC.
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    return max(0.0, (moment - datetime.now(UTC)).total_seconds())


def wait(seconds: float, raise_if_cancelled: Callable[[], None]) -> None:
    """Sleeps in short steps, so that `raise_if_cancelled` can raise to cancel the wait."""
    remaining_seconds = seconds
    while remaining_seconds > 0:
        raise_if_cancelled()
        time.sleep(min(remaining_seconds, _MAX_SECONDS_PER_SLEEP))
        remaining_seconds -= _MAX_SECONDS_PER_SLEEP

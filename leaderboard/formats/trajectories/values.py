"""Takes values out of a trajectory's JSON, in which any key may be missing or of another type."""

from datetime import UTC, datetime
from typing import Any

import msgspec

from leaderboard.formats.stats import MAX_AMOUNT

JsonObject = dict[str, Any]

# This Unix time is in the year 5138. A larger timestamp must be in another unit than seconds, and is ignored.
_MAX_UNIX_TIME = 10**11
_MAX_EXIT_CODE = 2**32


class AnyObjectJson(msgspec.Struct, gc=False):
    """A type that accepts any JSON object and discards its content, to check cheaply that a value is one."""


def object_or_empty(value: object) -> JsonObject:
    return value if isinstance(value, dict) else {}


def objects_in(value: object) -> list[JsonObject]:
    """Returns the JSON objects in a list, or [] if the value is not a list."""
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def text_of(content: object) -> str:
    """Returns the text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    texts = [block.get("text") for block in objects_in(content)]
    return "\n".join(text for text in texts if isinstance(text, str))


def first_text(values: JsonObject, *keys: str) -> str:
    """Returns the string under the first of the keys that has one, or else an empty string."""
    for key in keys:
        value = values.get(key)
        if isinstance(value, str):
            return value
    return ""


def amount_or_none(value: object) -> float | None:
    """Reads a cost or a count. Returns None unless the value is a number from 0 to `MAX_AMOUNT`."""
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= MAX_AMOUNT:
        return float(value)
    return None


def exit_code_or_none(value: object) -> int | None:
    if isinstance(value, int) and not isinstance(value, bool) and abs(value) < _MAX_EXIT_CODE:
        return value
    return None


def unix_time_or_none(value: object) -> float | None:
    """Reads a Unix time in seconds, or a time in ISO 8601. One that names no zone is taken as UTC."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value) if 0 < value < _MAX_UNIX_TIME else None
    if not isinstance(value, str):
        return None
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

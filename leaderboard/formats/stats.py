"""Reads the JSON files in a run's `_stats` folder.

Each file maps task ids to one kind of value: scores, one metric such as the cost, or solutions' languages.
A `location`, such as "_stats/score.json, <task id>", says where a value is, and starts any error about it.
"""

from typing import Annotated, TypeVar

import msgspec

from leaderboard.core.display import shortened
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import one_line
from leaderboard.formats.documents import decode_raw, load_json, quote_raw

T = TypeVar("T")

# An amount is a metric's value, such as a cost. The limit is far above any real amount, yet low enough for a
# float and a 64-bit integer to hold every whole number up to it exactly.
MAX_AMOUNT = 1e15
MAX_LANGUAGE_LENGTH = 40
_MAX_TEST_NAME_LENGTH_IN_ERROR = 150

_AMOUNT_DECODER = msgspec.json.Decoder(Annotated[float, msgspec.Meta(ge=0, le=MAX_AMOUNT)])
_FRACTION_DECODER = msgspec.json.Decoder(Annotated[float, msgspec.Meta(ge=0, le=1)])
_STRING_DECODER = msgspec.json.Decoder(str)
_TESTS_DECODER = msgspec.json.Decoder(dict[str, bool])
_RAW_TESTS_DECODER = msgspec.json.Decoder(dict[str, msgspec.Raw])


def read_stat(data: bytes, file_name: str) -> dict[str, msgspec.Raw]:
    """Returns each task's value in a file such as _stats/cost.json, without the nulls.

    The values stay unparsed, so that only one task's tests need be parsed in memory at a time.
    """
    values = load_json(data, file_name, dict[str, msgspec.Raw])
    return {task: value for task, value in values.items() if not _starts_with(value, b"null")}


def _starts_with(value: msgspec.Raw, prefix: bytes) -> bool:
    return bytes(memoryview(value)[: len(prefix)]) == prefix


def parse_score(value: msgspec.Raw, location: str) -> float | dict[str, bool]:
    """Returns whether each of a task's tests passed, or a score from 0 to 1 if that is all the file gives."""
    if not _starts_with(value, b"{"):
        return float(_parse(value, _FRACTION_DECODER, location, expected="a score from 0 to 1"))
    try:
        return decode_raw(value, _TESTS_DECODER)
    except msgspec.ValidationError:
        raise _not_boolean_error(value, location) from None


def _not_boolean_error(tests: msgspec.Raw, location: str) -> LeaderboardError:
    """Returns an error that names the first test whose outcome is neither true nor false."""
    bad_value = tests
    for test, outcome in decode_raw(tests, _RAW_TESTS_DECODER).items():
        if bytes(outcome) not in (b"true", b"false"):
            location += f", test {shortened(one_line(test), _MAX_TEST_NAME_LENGTH_IN_ERROR)}"
            bad_value = outcome
            break
    return LeaderboardError(f"{location}: {quote_raw(bad_value)} should be true or false, without quotes.")


def parse_amount(value: msgspec.Raw, location: str) -> float:
    return float(_parse(value, _AMOUNT_DECODER, location, expected="a finite number, 0 or more"))


def parse_language(value: msgspec.Raw, location: str) -> str:
    language = _parse(value, _STRING_DECODER, location, expected="a language's name in quotes")
    return shortened(one_line(language), MAX_LANGUAGE_LENGTH)


def _parse(value: msgspec.Raw, decoder: msgspec.json.Decoder[T], location: str, *, expected: str) -> T:
    try:
        return decode_raw(value, decoder)
    except msgspec.DecodeError:
        raise LeaderboardError(f"{location}: {quote_raw(value)} should be {expected}.") from None

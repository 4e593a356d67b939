"""Encodes an eval.json so that it is small enough for an import to parse."""

from collections.abc import Iterable
from typing import Any

import msgspec

# The texts under these keys, in a log entry or in a test's details, are the ones that may be cut.
_TEXT_KEYS = {"output", "message", "text"}
# The log's texts are cut first, because they matter less to a reader than the texts of failed tests. Each
# keeps this many characters from its end.
_LOG_LENGTH_AFTER_FIRST_CUT = 20_000
# If the file is still too large, the texts of both the log and the tests are cut to these lengths in turn.
_TEXT_LENGTHS_AFTER_LATER_CUTS = (2000, 200, 0)


def encode_eval_json(eval_json: dict[str, Any], *, max_bytes: int) -> bytes:
    """Returns the encoded file, with its texts shortened if it would be over `max_bytes`.

    The shortening changes `eval_json` itself. The file can still be too large once the texts are empty.
    """
    encoded = msgspec.json.encode(eval_json)
    if len(encoded) <= max_bytes:
        return encoded
    _keep_ends_of_texts(eval_json["log"], _LOG_LENGTH_AFTER_FIRST_CUT)
    encoded = msgspec.json.encode(eval_json)
    test_details = [test["extra"] for test in eval_json["test_results"]]
    for length in _TEXT_LENGTHS_AFTER_LATER_CUTS:
        if len(encoded) <= max_bytes:
            break
        _keep_ends_of_texts(eval_json["log"], length)
        _keep_ends_of_texts(test_details, length)
        encoded = msgspec.json.encode(eval_json)
    return encoded


def _keep_ends_of_texts(entries: Iterable[dict[str, Any]], length: int) -> None:
    for entry in entries:
        for text_key in entry.keys() & _TEXT_KEYS:
            entry[text_key] = entry[text_key][-length:] if length else ""

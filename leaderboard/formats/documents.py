"""Loads JSON and YAML, with errors that name the file and the key or line."""

import json
import re
from collections.abc import Hashable
from functools import cache
from typing import Any, TypeVar, cast, get_origin

import msgspec
import yaml

from leaderboard.core.display import shortened, size
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import one_line
from leaderboard.core.problems import Code
from leaderboard.formats.text import as_utf8, refuse_lfs_pointer

T = TypeVar("T")

# Parsed JSON takes far more memory than the file does, so its number of entries is limited. If the caller of
# `load_json` asks for a dict, every key at any depth counts as an entry. Otherwise every JSON object does.
# The count is an estimate, from the file's `:` or `{` characters. Even a file with one entry for every test
# of every official task would stay under a sixth of the limit.
MAX_JSON_ENTRIES = 2_000_000
# A file that is not strict JSON in UTF-8, such as one with NaN, is read with Python's json module. That
# module builds every value in memory, whereas msgspec skips those that are not asked for. So such a file also
# has a limit on its number of values of any type.
MAX_JSON_VALUES = 4 * MAX_JSON_ENTRIES
MAX_YAML_BYTES = 256 * 2**10

# An error message shows at most this many characters of a key or a value.
_MAX_QUOTED_CHARACTERS = 40
# Only this much of an unparsed value is decoded for such a message.
_MAX_QUOTED_BYTES = 200
# This matches what is left of a number, a keyword or an escape when a file ends in the middle of it.
_UNFINISHED_TOKEN = re.compile(r"[\w.+\\-]*\s*")
_MSGSPEC_SYNTAX_ERROR = re.compile(r"JSON is malformed: (?P<cause>.*) \(byte \d+\)")


def load_json(data: bytes, file_name: str, shape: type[T]) -> T:
    """Returns a JSON file as the given type. It accepts whatever Python's json module writes."""
    refuse_lfs_pointer(data, file_name)
    if len(data) > MAX_JSON_ENTRIES and _count_entries(data, shape) > MAX_JSON_ENTRIES:
        raise LeaderboardError(
            f"{file_name} has over {MAX_JSON_ENTRIES:,} entries, the limit for a JSON file."
        )
    try:
        return _decode_json(data, file_name, shape)
    except msgspec.ValidationError as error:
        raise LeaderboardError(f"{file_name} does not have the expected form: {error}.") from None
    except RecursionError:
        raise LeaderboardError(f"{file_name} is nested too deeply.") from None


def _count_entries(data: bytes, shape: type) -> int:
    return data.count(b":" if get_origin(shape) is dict else b"{")


def _decode_json(data: bytes, file_name: str, shape: type[T]) -> T:
    decoder: msgspec.json.Decoder[T] = _decoder_for(cast(Hashable, shape))
    # msgspec is several times faster than the json module, but it reads only strict JSON in UTF-8.
    try:
        return decoder.decode(data)
    except msgspec.ValidationError:
        raise
    except (msgspec.DecodeError, UnicodeDecodeError):
        return decoder.decode(_as_strict_json(data, file_name))


@cache
def _decoder_for(shape: Hashable) -> msgspec.json.Decoder[Any]:
    """Returns a shared decoder, because making one takes longer than decoding a short document."""
    return msgspec.json.Decoder(shape)


def _as_strict_json(data: bytes, file_name: str) -> bytes:
    """Reads a document with the json module, and writes it again as strict JSON in UTF-8."""
    if data.count(b",") + data.count(b"[") + data.count(b"{") > MAX_JSON_VALUES:
        raise LeaderboardError(f"{file_name} has over {MAX_JSON_VALUES:,} values, the limit for a JSON file.")
    try:
        # NaN becomes the string "NaN", which is refused where a number is needed and harmless elsewhere.
        document = json.loads(json_text(data), parse_constant=str)
        text = json.dumps(document, ensure_ascii=False, allow_nan=False)
    except json.JSONDecodeError as error:
        raise LeaderboardError(f"{file_name} {_describe_syntax_error(error)}.") from None
    except ValueError:
        raise LeaderboardError(f"{file_name} has a number that is too large.") from None
    # UTF-8 cannot hold a lone surrogate, and encoding to UTF-16 and back replaces each with U+FFFD.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def json_text(data: bytes) -> str:
    """Decodes a JSON file from UTF-8, UTF-16 or UTF-32. Invalid bytes become replacement characters."""
    return data.decode(json.detect_encoding(data), "replace")


def _describe_syntax_error(error: json.JSONDecodeError) -> str:
    """Returns words such as `is empty`, to follow the file's name in an error message."""
    if not error.doc or error.doc.isspace():
        return "is empty"
    stops_inside_document = error.pos > 0 and error.msg != "Extra data"
    stops_in_last_token = _UNFINISHED_TOKEN.fullmatch(error.doc, error.pos)
    if error.msg.startswith("Unterminated string") or (stops_inside_document and stops_in_last_token):
        last_line = error.doc.rstrip().count("\n") + 1
        return f"is cut off: the JSON stops unfinished at line {last_line:,}"
    return f"is not valid JSON at line {error.lineno:,}: {_syntax_error_cause(error.doc)}"


def _syntax_error_cause(text: str) -> str:
    """Returns msgspec's description of a syntax error, such as `trailing comma`.

    Its descriptions are plainer than those of the json module.
    """
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except msgspec.DecodeError as error:
        match = _MSGSPEC_SYNTAX_ERROR.fullmatch(str(error))
        if match:
            return match["cause"]
    return "invalid character"


def decode_raw(value: msgspec.Raw, decoder: msgspec.json.Decoder[T]) -> T:
    """Parses a value that `load_json` left unparsed, and which may therefore still hold invalid bytes."""
    return decoder.decode(str(value, "utf-8", "replace"))


def quote_raw(value: msgspec.Raw) -> str:
    """Returns an unparsed JSON value as an error message shows it."""
    text = bytes(value)[:_MAX_QUOTED_BYTES].decode(errors="replace")
    return shortened(one_line(text), _MAX_QUOTED_CHARACTERS)


def load_yaml(data: bytes, file_name: str, max_depth: int) -> dict[str, Any]:
    """Returns a YAML file's mapping. Every scalar is a string, so the model `5.10` does not become 5.1."""
    if len(data) > MAX_YAML_BYTES:
        raise LeaderboardError(f"{file_name} is over {size(MAX_YAML_BYTES)}, the limit for a YAML file.")
    text = as_utf8(data, file_name).decode()
    try:
        _check_yaml_depth(text, file_name, max_depth)
        # Nested aliases cannot exhaust memory: they load as shared references, which no caller expands.
        loader = yaml.BaseLoader(text)
        root_node = loader.get_single_node()
        document = loader.construct_document(root_node) if root_node else None
        _refuse_repeated_keys(root_node, file_name, checked_nodes=set())
    except yaml.MarkedYAMLError as error:
        at_line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise LeaderboardError(f"{file_name} is not valid YAML{at_line}: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise LeaderboardError(f"{file_name} is not valid YAML: {str(error).splitlines()[0]}.") from None
    if document is None:
        return {}
    if not isinstance(document, dict):
        raise LeaderboardError(f"{file_name} should hold `key: value` lines.")
    return document


def _refuse_repeated_keys(node: yaml.Node | None, file_name: str, checked_nodes: set[yaml.Node]) -> None:
    """Refuses a mapping that gives one key two values, because PyYAML would silently keep only the last."""
    # YAML aliases can lead to one node many times, so checking it each time could take exponentially long.
    if not isinstance(node, yaml.MappingNode) or node in checked_nodes:
        return
    checked_nodes.add(node)
    value_by_key: dict[str, object] = {}
    for key_node, value_node in node.value:
        value = value_node.value if isinstance(value_node, yaml.ScalarNode) else value_node
        first_value = value_by_key.setdefault(key_node.value, value)
        is_merge_key = key_node.value == "<<"
        if first_value != value and not is_merge_key:
            key = shortened(one_line(key_node.value), _MAX_QUOTED_CHARACTERS)
            line_number = key_node.start_mark.line + 1
            raise LeaderboardError(
                f"{file_name} has the key {key} a second time at line {line_number}. Keep one.",
                code=Code.AMBIGUOUS,
            )
        _refuse_repeated_keys(value_node, file_name, checked_nodes)


def _check_yaml_depth(text: str, file_name: str, max_depth: int) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > max_depth:
            raise LeaderboardError(f"{file_name} is nested more than {max_depth} levels deep.")

"""Tells a trajectory's format from its content, and hands it to the module that reads that format."""

import json
import re
from collections.abc import Iterator
from itertools import chain

import msgspec

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.documents import json_text, load_json
from leaderboard.formats.trajectories import atif, claude_code, codex_exec, codex_rollout, mini_swe_agent
from leaderboard.formats.trajectories.builder import TrajectoryBuilder
from leaderboard.formats.trajectories.records import Trajectory
from leaderboard.formats.trajectories.values import AnyObjectJson

# Errors use these words in place of the file's real name, because errors are public and the name is not.
_NAME_IN_ERRORS = "The trajectory"
_UNKNOWN_FORMAT = "The trajectory is in a format that the site does not read."
_JSON_LINES_FORMATS = (claude_code, codex_exec, codex_rollout)

_LINE = re.compile(rb"\S[^\r\n]*")
# A file of JSON Lines has a whole object on its first line, and starts another on the next.
_TWO_JSON_LINES = re.compile(rb"\s*+\{[^\r\n]*+\s*+(?<=[\r\n])\{")


class _OutlineJson(msgspec.Struct):
    """The keys that tell the formats apart, with the content of the messages skipped.

    It also checks that the messages are objects. `load_json` limits how many JSON objects a file may have,
    but does not count numbers or strings, so a list of millions of them could otherwise fill memory.
    """

    messages: list[AnyObjectJson | None] | None = None
    schema_version: str | float | None = None


def read_trajectory(data: bytes) -> Trajectory:
    """Returns the trajectory in a file, or raises a LeaderboardError that says why it cannot be read."""
    if json.detect_encoding(data) != "utf-8":
        data = json_text(data).encode()
    builder = TrajectoryBuilder()
    if _TWO_JSON_LINES.match(data):
        _read_lines(builder, data, error_if_unknown=_UNKNOWN_FORMAT)
    else:
        _read_document(builder, data)
    trajectory = builder.finish()
    if not trajectory.steps and not trajectory.exit_status:
        raise LeaderboardError("The trajectory holds no reply of the model.")
    return trajectory


def _read_document(builder: TrajectoryBuilder, data: bytes) -> None:
    try:
        outline = load_json(data, _NAME_IN_ERRORS, _OutlineJson)
    except LeaderboardError as error:
        # A log of JSON Lines may start with other text, such as a warning that the agent printed.
        _read_lines(builder, data, error_if_unknown=str(error))
        return
    version = str(outline.schema_version)
    if version.startswith(atif.VERSION_PREFIX):
        atif.read(builder, data, _NAME_IN_ERRORS, version=version)
    elif outline.messages is not None:
        mini_swe_agent.read(builder, data, _NAME_IN_ERRORS)
    else:
        _read_lines(builder, data, error_if_unknown=_UNKNOWN_FORMAT)


def _read_lines(builder: TrajectoryBuilder, data: bytes, *, error_if_unknown: str) -> None:
    events = builder.parse_messages(_lines_of(data))
    for event in events:
        for line_format in _JSON_LINES_FORMATS:
            if event.get("type") in line_format.EVENT_TYPES:
                line_format.read(builder, chain([event], events))
                return
    raise LeaderboardError(error_if_unknown)


def _lines_of(data: bytes) -> Iterator[memoryview]:
    """Yields the file's lines that are not blank, without copying them, because a file may be very large."""
    view = memoryview(data)
    for line in _LINE.finditer(data):
        yield view[line.start() : line.end()]

"""Reads what an agent did, from mini-SWE-agent's two formats and from Claude Code's stream-json lines.

Only the messages, the exit status, the cost and the calls are read, because the rest can hold API keys.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import msgspec

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.documents import json_text, load_json
from leaderboard.formats.trajectory_steps import Trajectory, TrajectoryBuilder

# Only this many of a trajectory's messages are read, and any later ones are skipped.
MAX_MESSAGES = 50_000
_MAX_MESSAGE_BYTES = 4 * 2**20
_FENCED_COMMAND = re.compile(r"```(?:bash|mswea_bash_command)\n([^`]*(?:`(?!``)[^`]*)*+)```")

JsonObject = dict[str, Any]


class _MiniSweAgentInfoJson(msgspec.Struct):
    exit_status: Any = None
    model_stats: JsonObject | None = None


class _MiniSweAgentFileJson(msgspec.Struct):
    messages: list[msgspec.Raw]
    info: _MiniSweAgentInfoJson | None = None


class _AnyObjectJson(msgspec.Struct, gc=False):
    """A JSON object of which no key is read."""


class _MiniSweAgentOutlineJson(msgspec.Struct):
    """A trajectory file with the content of its messages skipped, which shows only that they are objects."""

    messages: list[_AnyObjectJson | None]


def read_trajectory(data: bytes) -> Trajectory | None:
    """Returns the trajectory in a file, or None if the file has an unknown format."""
    builder = TrajectoryBuilder()
    try:
        # The first load checks that the messages are objects, because `load_json` limits only the number
        # of objects. Millions of messages of another type could otherwise fill memory.
        load_json(data, "trajectory", _MiniSweAgentOutlineJson)
        agent_file = load_json(data, "trajectory", _MiniSweAgentFileJson)
    except LeaderboardError:
        _add_claude_events(builder, _parse_objects(_json_lines(data)))
    else:
        _add_mini_swe_agent_file(builder, agent_file)
    trajectory = builder.trajectory
    return trajectory if trajectory.steps or trajectory.exit_status else None


def _json_lines(data: bytes) -> Iterator[bytes]:
    """Yields the file's non-empty lines in UTF-8, one at a time because a list would take far more memory."""
    for line in re.finditer(rb"[^\r\n]+", json_text(data).encode()):
        yield line[0]


def _parse_objects(documents: Iterable[bytes | msgspec.Raw]) -> Iterator[JsonObject]:
    """Yields each document as a dict, and skips any that is too large, cut off or not a JSON object."""
    for document in islice(documents, MAX_MESSAGES):
        if len(document) <= _MAX_MESSAGE_BYTES:
            with suppress(LeaderboardError):
                yield load_json(bytes(document), "message", JsonObject)


def _object_or_empty(value: object) -> JsonObject:
    return value if isinstance(value, dict) else {}


def _objects_in(value: object) -> list[JsonObject]:
    """Returns the JSON objects in a list, or [] if the value is not a list."""
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def _text_of(content: object) -> str:
    """Returns the text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    texts = [block.get("text") for block in _objects_in(content)]
    return "\n".join(text for text in texts if isinstance(text, str))


def _add_mini_swe_agent_file(builder: TrajectoryBuilder, agent_file: _MiniSweAgentFileJson) -> None:
    for message in _parse_objects(agent_file.messages):
        role = message.get("role")
        if role == "assistant":
            _add_chat_reply(builder, message)
        elif role is None and isinstance(message.get("output"), list) and "call_id" not in message:
            _add_responses_reply(builder, _objects_in(message["output"]))
        elif role != "exit":
            text = _text_of(message.get("content") or message.get("output"))
            builder.add_input(text, call_id=message.get("tool_call_id") or message.get("call_id"))
    info = agent_file.info or _MiniSweAgentInfoJson()
    model_stats = info.model_stats or {}
    builder.set_totals(
        exit_status=_text_of(info.exit_status),
        cost=model_stats.get("instance_cost"),
        calls=model_stats.get("api_calls"),
    )


def _add_chat_reply(builder: TrajectoryBuilder, message: JsonObject) -> None:
    """Adds a reply in the format of OpenAI's Chat Completions API."""
    text = _text_of(message.get("content"))
    builder.start_step()
    builder.add_text(text)
    builder.add_reasoning(_text_of(message.get("reasoning_content")))
    tool_calls = _objects_in(message.get("tool_calls"))
    for call in tool_calls:
        function = _object_or_empty(call.get("function"))
        builder.add_tool_call(
            call_id=call.get("id"),
            tool_name=_text_of(function.get("name")),
            arguments=function.get("arguments"),
        )
    if tool_calls:
        return
    # A model without tools writes its command as a fenced block, which the agent may copy to `extra`.
    recorded_actions = _objects_in(_object_or_empty(message.get("extra")).get("actions"))
    recorded_commands = [action.get("command") for action in recorded_actions]
    for command in recorded_commands or _FENCED_COMMAND.findall(text):
        builder.add_tool_call(call_id=None, tool_name="bash", arguments={"command": command})


def _add_responses_reply(builder: TrajectoryBuilder, output_items: list[JsonObject]) -> None:
    """Adds a reply in the format of OpenAI's Responses API."""
    builder.start_step()
    for item in output_items:
        if item.get("type") == "function_call":
            builder.add_tool_call(
                call_id=item.get("call_id"),
                tool_name=_text_of(item.get("name")),
                arguments=item.get("arguments"),
            )
        elif item.get("type") == "reasoning":
            builder.add_reasoning(_text_of(item.get("summary")))
        else:
            builder.add_text(_text_of(item.get("content")))


def _add_claude_events(builder: TrajectoryBuilder, events: Iterable[JsonObject]) -> None:
    current_reply_id = None
    for event in events:
        event_type = event.get("type")
        message = _object_or_empty(event.get("message"))
        if event_type == "assistant":
            # One reply comes as several events with the same id, each of which holds one block.
            reply_id = message.get("id")
            if reply_id is None or reply_id != current_reply_id:
                current_reply_id = reply_id
                builder.start_step()
            _add_claude_reply(builder, message.get("content"))
        elif event_type == "user":
            _add_claude_input(builder, message.get("content"))
        elif event_type == "result":
            _add_claude_result(builder, event)


def _add_claude_reply(builder: TrajectoryBuilder, content: object) -> None:
    builder.add_text(_text_of(content))
    for block in _objects_in(content):
        if block.get("type") == "tool_use":
            builder.add_tool_call(
                call_id=block.get("id"), tool_name=_text_of(block.get("name")), arguments=block.get("input")
            )
        builder.add_reasoning(_text_of(block.get("thinking")))


def _add_claude_input(builder: TrajectoryBuilder, content: object) -> None:
    tool_results = [block for block in _objects_in(content) if block.get("type") == "tool_result"]
    for block in tool_results:
        builder.add_input(
            _text_of(block.get("content")),
            call_id=block.get("tool_use_id"),
            failed=bool(block.get("is_error")),
        )
    is_prompt = not tool_results and not builder.trajectory.steps
    if is_prompt:
        builder.add_input(_text_of(content))


def _add_claude_result(builder: TrajectoryBuilder, event: JsonObject) -> None:
    exit_status = _text_of(event.get("subtype"))
    # Claude Code gives some failed sessions the subtype `success`, and marks them only by `is_error`.
    if event.get("is_error") and exit_status == "success":
        exit_status = "error"
    builder.set_totals(
        exit_status=exit_status, cost=event.get("total_cost_usd"), calls=event.get("num_turns")
    )

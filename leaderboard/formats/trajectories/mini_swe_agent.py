"""Reads mini-SWE-agent's traj.json, with replies from OpenAI's Chat Completions API or its Responses API.

Only the time limit is read from the agent's settings, because the other settings can hold API keys.
"""

import re
from typing import Any, TypedDict

import msgspec

from leaderboard.formats.documents import load_json
from leaderboard.formats.trajectories.builder import ToolResult, TrajectoryBuilder
from leaderboard.formats.trajectories.values import (
    JsonObject,
    exit_code_or_none,
    object_or_empty,
    objects_in,
    text_of,
)
from leaderboard.formats.trajectory_set_up import stated_time_limit_seconds

_FENCED_COMMAND = re.compile(r"```(?:bash|mswea_bash_command)\n([^`]*(?>`(?!``)[^`]*)*+)```")
# The agent wraps a command's exit code and output in these tags.
_TAGGED_OUTPUT = re.compile(
    r"\s*<returncode>(?P<exit_code>-?\d{1,5})</returncode>"
    r"\s*+(?:<output>\n?(?P<output>.*)</output>\s*|(?P<untagged_output>.*))",
    re.DOTALL,
)
# Messages of mini-SWE-agent 1 have no `extra` key, so format errors and time-outs are recognised by the
# agent's default wording. A format error is a reply in which the agent found no valid command.
_OLD_FORMAT_ERROR = "Please always provide EXACTLY ONE action"
_OLD_TIME_OUT_START = "The last command <command>"
_OLD_TIME_OUT_END = "</command> timed out"


class _InfoJson(msgspec.Struct):
    exit_status: Any = None
    model_stats: JsonObject | None = None
    config: msgspec.Raw = msgspec.Raw(b"null")


class _MessageJson(TypedDict, total=False):
    """The keys of a message that are read. A reply has dozens of others, which take long to parse."""

    role: Any
    content: Any
    reasoning_content: Any
    output: Any
    tool_calls: Any
    tool_call_id: Any
    call_id: Any
    extra: Any


class _FileJson(msgspec.Struct):
    messages: list[msgspec.Raw]
    info: _InfoJson | None = None


def read(builder: TrajectoryBuilder, data: bytes, file_name: str) -> None:
    agent_file = load_json(data, file_name, _FileJson)
    for message in builder.parse_messages(agent_file.messages, _MessageJson):
        role = message.get("role")
        extra = object_or_empty(message.get("extra"))
        builder.note_time(extra.get("timestamp"))
        if role == "assistant":
            _add_chat_reply(builder, message, extra)
        elif role is None and isinstance(message.get("output"), list) and "call_id" not in message:
            _add_responses_reply(builder, objects_in(message["output"]), extra)
        elif role != "exit":
            _add_input(builder, message, extra)
    info = agent_file.info or _InfoJson()
    model_stats = info.model_stats or {}
    builder.set_exit_status(text_of(info.exit_status))
    builder.set_totals(cost=model_stats.get("instance_cost"), calls=model_stats.get("api_calls"))
    builder.trajectory.time_limit_seconds = stated_time_limit_seconds(bytes(info.config))
    builder.trajectory.records_time_outs = True
    builder.trajectory.records_format_errors = True


def _add_chat_reply(builder: TrajectoryBuilder, message: JsonObject, extra: JsonObject) -> None:
    text = text_of(message.get("content"))
    reply = builder.start_reply(timestamp=extra.get("timestamp"))
    reply.texts.append(text)
    reply.reasonings.append(text_of(message.get("reasoning_content")))
    tool_calls = objects_in(message.get("tool_calls"))
    for call in tool_calls:
        function = object_or_empty(call.get("function"))
        builder.add_tool_call(
            reply,
            call_id=call.get("id"),
            tool_name=text_of(function.get("name")),
            arguments=function.get("arguments"),
        )
    if tool_calls:
        return
    # A model without tools writes its command as a fenced block, which the agent may copy to `extra`.
    recorded_commands = [action.get("command") for action in objects_in(extra.get("actions"))]
    for command in recorded_commands or map(str.strip, _FENCED_COMMAND.findall(text)):
        builder.add_tool_call(reply, call_id=None, tool_name="bash", arguments={"command": command})


def _add_responses_reply(builder: TrajectoryBuilder, items: list[JsonObject], extra: JsonObject) -> None:
    reply = builder.start_reply(timestamp=extra.get("timestamp"))
    for item in items:
        if item.get("type") == "function_call":
            builder.add_tool_call(
                reply,
                call_id=item.get("call_id"),
                tool_name=text_of(item.get("name")),
                arguments=item.get("arguments"),
            )
        elif item.get("type") == "reasoning":
            reply.reasonings.append(text_of(item.get("summary")))
        else:
            reply.texts.append(text_of(item.get("content")))


def _add_input(builder: TrajectoryBuilder, message: JsonObject, extra: JsonObject) -> None:
    """Adds what was sent to the model: the prompt, a command's output, or the notice of a format error."""
    text = text_of(message.get("content") or message.get("output"))
    if extra.get("interrupt_type") == "FormatError":
        # mini-SWE-agent 2 does not keep the reply that it refused, so an empty step stands for it.
        builder.start_reply(timestamp=extra.get("timestamp")).step.format_error = True
    elif builder.last_reply and text.startswith(_OLD_FORMAT_ERROR):
        builder.record_format_error()
    builder.add_tool_result(
        tool_result_in(text, extra), call_id=message.get("tool_call_id") or message.get("call_id")
    )


def tool_result_in(text: str, extra: JsonObject) -> ToolResult:
    """Returns a command's output, exit code and whether it timed out, from a message's text and `extra`."""
    exit_code = exit_code_or_none(extra.get("returncode"))
    is_old_time_out = text.startswith(_OLD_TIME_OUT_START) and _OLD_TIME_OUT_END in text
    tagged = _TAGGED_OUTPUT.fullmatch(text)
    if tagged:
        exit_code = int(tagged["exit_code"])
        text = tagged["output"] or tagged["untagged_output"] or ""
    return ToolResult(
        output=text,
        exit_code=exit_code,
        timed_out=is_old_time_out or extra.get("exception_type") == "TimeoutExpired",
    )

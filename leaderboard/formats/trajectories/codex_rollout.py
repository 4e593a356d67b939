"""Reads a rollout, which is the file in which Codex CLI records a session under `~/.codex/sessions`."""

import re
from collections.abc import Iterable
from contextlib import suppress

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.documents import load_json
from leaderboard.formats.trajectories.builder import ToolResult, TrajectoryBuilder
from leaderboard.formats.trajectories.values import JsonObject, exit_code_or_none, object_or_empty, text_of

# A file is recognised as a rollout by a line whose `type` is one of these.
EVENT_TYPES = ("session_meta", "turn_context", "response_item", "event_msg")
TIMED_OUT_OUTPUT_PREFIX = "command timed out after "

# In Codex, a turn or task is the agent's work on one prompt. Its start resets the trajectory's exit status to
# "", meaning unknown, so a file that is cut off in mid-turn does not keep the status of the turn before.
_EXIT_STATUS_BY_EVENT = {
    "task_started": "",
    "turn_started": "",
    "task_complete": "completed",
    "turn_complete": "completed",
    "turn_aborted": "aborted",
}
# Each kind of tool call has its own key for its arguments.
_ARGUMENTS_KEY_BY_CALL = {
    "function_call": "arguments",
    "custom_tool_call": "input",
    "local_shell_call": "action",
    "web_search_call": "action",
}
# Codex puts a header of a few lines, such as `Exit code: 0`, before a command's output.
_OUTPUT_HEADER = re.compile(r"(?:Exit code|Chunk ID|Wall time): (?:.{0,200}\n){1,6}?Output:\n?")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)


def read(builder: TrajectoryBuilder, lines: Iterable[JsonObject]) -> None:
    builder.trajectory.records_time_outs = True
    # This is true while the lines are those of a subagent, to which the main agent handed some work.
    delegated = False
    for line in lines:
        builder.note_time(line.get("timestamp"))
        payload = object_or_empty(line.get("payload"))
        payload_type = text_of(payload.get("type"))
        if line.get("type") == "session_meta":
            delegated = "subagent" in object_or_empty(payload.get("source"))
            builder.end_reply()
        elif line.get("type") == "response_item":
            _add_item(builder, payload, timestamp=line.get("timestamp"), delegated=delegated)
        elif line.get("type") == "event_msg" and payload_type in _EXIT_STATUS_BY_EVENT and not delegated:
            # Other `event_msg` lines are skipped. They repeat the `response_item` lines for Codex's display.
            builder.set_exit_status("failed" if payload.get("error") else _EXIT_STATUS_BY_EVENT[payload_type])


def _add_item(builder: TrajectoryBuilder, item: JsonObject, *, timestamp: object, delegated: bool) -> None:
    item_type = text_of(item.get("type"))
    if item_type in ("function_call_output", "custom_tool_call_output"):
        builder.add_tool_result(tool_result_in(text_of(item.get("output"))), call_id=item.get("call_id"))
    elif item_type == "message" and item.get("role") != "assistant":
        builder.add_message(text_of(item.get("content")))
    elif item_type in ("message", "reasoning", *_ARGUMENTS_KEY_BY_CALL):
        reply = builder.current_or_new_reply(timestamp=timestamp, delegated=delegated)
        if item_type == "message":
            reply.texts.append(text_of(item.get("content")))
        elif item_type == "reasoning":
            reply.reasonings.append(text_of(item.get("summary")) or text_of(item.get("content")))
        else:
            builder.add_tool_call(
                reply,
                call_id=item.get("call_id"),
                tool_name=text_of(item.get("name")) or item_type.removesuffix("_call"),
                arguments=item.get(_ARGUMENTS_KEY_BY_CALL[item_type]),
            )


def tool_result_in(text: str) -> ToolResult:
    """Splits the text that a tool gave back into the command's output and its exit code.

    Codex puts the exit code in a header before the output. Older versions of Codex wrap both in JSON.
    """
    exit_code = None
    header = _OUTPUT_HEADER.match(text)
    if header:
        stated_code = _EXIT_CODE.search(header[0])
        exit_code = int(stated_code[1]) if stated_code else None
        text = text[header.end() :]
    elif text.startswith('{"output":'):
        with suppress(LeaderboardError):
            document = load_json(text.encode(), "output", JsonObject)
            exit_code = exit_code_or_none(object_or_empty(document.get("metadata")).get("exit_code"))
            if exit_code is not None:
                text = text_of(document.get("output"))
    return ToolResult(output=text, exit_code=exit_code, timed_out=text.startswith(TIMED_OUT_OUTPUT_PREFIX))

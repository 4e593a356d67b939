"""Reads the lines that Codex CLI prints with `codex exec --json`.

The lines hold no prompt, times or cost, and do not say where one reply of the model ends.
"""

from collections.abc import Iterable

from leaderboard.formats.trajectories.builder import ToolResult, TrajectoryBuilder
from leaderboard.formats.trajectories.codex_rollout import TIMED_OUT_OUTPUT_PREFIX
from leaderboard.formats.trajectories.records import Action, ToolKind
from leaderboard.formats.trajectories.tools import actions_of_call, script_of_command_line
from leaderboard.formats.trajectories.values import (
    JsonObject,
    exit_code_or_none,
    object_or_empty,
    objects_in,
    text_of,
)

# A file is recognised as this format by a line whose `type` is one of these.
EVENT_TYPES = ("thread.started", "turn.started", "item.started", "item.completed")

# A turn is Codex's word for all of its work on one prompt. The start of a turn blanks the exit status, so the
# status is unknown if the file ends in the middle of a turn.
_EXIT_STATUS_BY_EVENT = {"turn.started": "", "turn.completed": "completed", "turn.failed": "failed"}


def read(builder: TrajectoryBuilder, events: Iterable[JsonObject]) -> None:
    builder.trajectory.records_time_outs = True
    builder.trajectory.records_written_text = False
    started_ids: set[str] = set()
    for event in events:
        event_type = text_of(event.get("type"))
        item = object_or_empty(event.get("item"))
        item_id = text_of(item.get("id"))
        if event_type in _EXIT_STATUS_BY_EVENT:
            builder.set_exit_status(_EXIT_STATUS_BY_EVENT[event_type])
            builder.end_reply()
            # A resumed session numbers its items from 0 again.
            started_ids.clear()
        elif event_type == "item.started":
            started_ids.add(item_id)
            _add_call(builder, item)
        elif event_type == "item.completed":
            if item_id not in started_ids:
                _add_call(builder, item)
            _add_completed_item(builder, item)


def _add_call(builder: TrajectoryBuilder, item: JsonObject) -> None:
    """Adds the item if it is a tool call. An item is Codex's word for one message, thought or tool call."""
    actions = _actions_of(item)
    if actions:
        builder.add_actions(builder.current_or_new_reply(), actions, call_id=item.get("id"))


def _add_completed_item(builder: TrajectoryBuilder, item: JsonObject) -> None:
    if item.get("type") == "agent_message":
        builder.current_or_new_reply().texts.append(text_of(item.get("text")))
    elif item.get("type") == "reasoning":
        builder.current_or_new_reply().reasonings.append(text_of(item.get("text")))
    elif builder.awaits_tool_result(item.get("id")):
        builder.add_tool_result(_tool_result_in(item), call_id=item.get("id"))


def _actions_of(item: JsonObject) -> list[Action]:
    """Returns what an item did. An item that is not a tool call, such as a message, gives no action."""
    match item.get("type"):
        case "command_execution":
            return [Action(command=script_of_command_line(text_of(item.get("command"))))]
        case "file_change":
            return [_action_of_change(change) for change in objects_in(item.get("changes"))]
        case "mcp_tool_call" | "collab_tool_call":
            return actions_of_call(text_of(item.get("tool")), item.get("arguments") or item.get("prompt"))
        case "web_search":
            return actions_of_call("web_search", item.get("query"))
    return []


def _action_of_change(change: JsonObject) -> Action:
    """Returns the action for one changed file. This format names the file, but lacks its new text."""
    path = text_of(change.get("path"))
    return Action(command=f"apply_patch {text_of(change.get('kind'))} {path}", tool=ToolKind.WRITE, path=path)


def _tool_result_in(item: JsonObject) -> ToolResult:
    output = (
        text_of(item.get("aggregated_output"))
        or text_of(object_or_empty(item.get("result")).get("content"))
        or text_of(object_or_empty(item.get("error")).get("message"))
    )
    return ToolResult(
        output=output,
        exit_code=exit_code_or_none(item.get("exit_code")),
        failed=item.get("status") in ("failed", "declined"),
        timed_out=output.startswith(TIMED_OUT_OUTPUT_PREFIX),
    )

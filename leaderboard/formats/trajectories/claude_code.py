"""Reads the lines that Claude Code writes with `--output-format stream-json`."""

import re
from collections.abc import Iterable

from leaderboard.formats.trajectories.builder import Reply, ToolResult, TrajectoryBuilder
from leaderboard.formats.trajectories.values import (
    JsonObject,
    amount_or_none,
    object_or_empty,
    objects_in,
    text_of,
)

# Each line is an event. A log is recognised as Claude Code's by an event with one of these types.
EVENT_TYPES = ("system", "assistant", "user", "result")

# The answer to a shell command that failed starts with one or both of these lines.
_FAILURE_HEADER = re.compile(r"(?:Exit code (?P<exit_code>\d{1,5})\n?)?(?P<time_out>Command timed out)?")


def read(builder: TrajectoryBuilder, events: Iterable[JsonObject]) -> None:
    builder.trajectory.records_time_outs = True
    reply_by_id: dict[str, Reply] = {}
    totals = _Totals()
    for event in events:
        builder.note_time(event.get("timestamp"))
        event_type = event.get("type")
        message = object_or_empty(event.get("message"))
        if event_type == "assistant":
            # One reply comes as several events with the same id. Events of subagents may come between them.
            reply_id = text_of(message.get("id"))
            if not reply_id or reply_id not in reply_by_id:
                delegated = bool(event.get("parent_tool_use_id") or event.get("isSidechain"))
                reply_by_id[reply_id] = builder.start_reply(
                    timestamp=event.get("timestamp"), delegated=delegated
                )
            _add_blocks(builder, reply_by_id[reply_id], message.get("content"))
        elif event_type == "user":
            _add_input(builder, message.get("content"))
        elif event_type == "result":
            reply_by_id.clear()
            totals.add(event)
            builder.set_exit_status(_exit_status_of(event))
    builder.set_totals(cost=_sum_or_none(totals.costs), calls=_sum_or_none(totals.call_counts))


def _add_blocks(builder: TrajectoryBuilder, reply: Reply, content: object) -> None:
    reply.texts.append(text_of(content))
    for block in objects_in(content):
        if block.get("type") == "tool_use":
            builder.add_tool_call(
                reply,
                call_id=block.get("id"),
                tool_name=text_of(block.get("name")),
                arguments=block.get("input"),
            )
        reply.reasonings.append(text_of(block.get("thinking")))


def _add_input(builder: TrajectoryBuilder, content: object) -> None:
    """Adds what was sent to the model: the results of its tool calls, or else a user's message."""
    tool_results = [block for block in objects_in(content) if block.get("type") == "tool_result"]
    for block in tool_results:
        tool_result = tool_result_in(text_of(block.get("content")), is_error=bool(block.get("is_error")))
        builder.add_tool_result(tool_result, call_id=block.get("tool_use_id"))
    if not tool_results:
        builder.add_message(text_of(content))


def tool_result_in(output: str, *, is_error: bool) -> ToolResult:
    """Returns a tool's output as a ToolResult, with any exit code or time-out that a failed call reports."""
    header = _FAILURE_HEADER.match(output)
    if not is_error or header is None:
        return ToolResult(output=output)
    return ToolResult(
        output=output,
        exit_code=int(header["exit_code"]) if header["exit_code"] else None,
        failed=True,
        timed_out=header["time_out"] is not None,
    )


def _exit_status_of(result: JsonObject) -> str:
    exit_status = text_of(result.get("subtype"))
    # Claude Code gives some failed sessions the subtype `success`, and marks them only by `is_error`.
    if result.get("is_error") and exit_status == "success":
        return "error"
    return exit_status


class _Totals:
    """Collects the costs and the numbers of model calls that a log's `result` events report.

    A log has several such events if, for example, Claude Code was started more than once.
    """

    def __init__(self) -> None:
        self.costs: list[float] = []
        self.call_counts: list[float] = []
        self._cost_index_by_session: dict[str, int] = {}

    def add(self, result: JsonObject) -> None:
        call_count = amount_or_none(result.get("num_turns"))
        if call_count is not None:
            self.call_counts.append(call_count)
        cost = amount_or_none(result.get("total_cost_usd"))
        if cost is None:
            return
        session = text_of(result.get("session_id"))
        index = self._cost_index_by_session.get(session)
        # Claude Code reports its total cost so far, so a session's new cost replaces its earlier one. A lower
        # cost means that Claude Code was restarted and counted from 0 again, so that cost is added.
        if index is not None and cost >= self.costs[index]:
            self.costs[index] = cost
        else:
            self._cost_index_by_session[session] = len(self.costs)
            self.costs.append(cost)


def _sum_or_none(amounts: list[float]) -> float | None:
    return sum(amounts) if amounts else None

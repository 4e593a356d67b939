"""Builds a trajectory from an agent's replies, tool calls and their answers, in the order of the file.

An action is one command or other use of a tool. One tool call may give several actions.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from leaderboard.core.display import plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.documents import load_json
from leaderboard.formats.secrets import without_keys_or_control_codes
from leaderboard.formats.trajectories.records import Action, Step, ToolKind, Trajectory
from leaderboard.formats.trajectories.tools import actions_of_call
from leaderboard.formats.trajectories.values import JsonObject, amount_or_none, unix_time_or_none

# Only this many of a trajectory's messages are read, and any later ones are left out.
MAX_MESSAGES = 50_000
MAX_MESSAGE_BYTES = 4 * 2**20
MAX_ACTIONS = 100_000
_MAX_EXIT_STATUS_LENGTH = 200


class ToolResult(msgspec.Struct, frozen=True, gc=False):
    """What a tool gave back to the model."""

    output: str
    exit_code: int | None = None
    failed: bool = False
    timed_out: bool = False


class Reply(msgspec.Struct, gc=False):
    """A step while it is built.

    The lists hold the pieces of the step's `text`, `reasoning` and `follow_up`. `finish` joins each list
    once, because adding to a string piece by piece would be slow for a file with very many pieces.
    """

    step: Step
    texts: list[str] = []
    reasonings: list[str] = []
    follow_ups: list[str] = []


class TrajectoryBuilder:
    def __init__(self) -> None:
        self.trajectory = Trajectory()
        self._prompts: list[str] = []
        self._replies: list[Reply] = []
        self._reply_is_open = False
        self._message_count = 0
        self._action_count = 0
        self._unreadable_count = 0
        self._unanswered_by_call_id: dict[str, list[Action]] = {}
        # An answer without a known call id goes to the first unanswered call in this queue. Each call is held
        # as the list of its actions, and is removed once the search for an unanswered call reaches it.
        self._calls_of_last_step: deque[list[Action]] = deque()
        self._times: list[float] = []

    def parse_messages(
        self, documents: Iterable[memoryview | msgspec.Raw], shape: type[Any] = JsonObject
    ) -> Iterator[JsonObject]:
        """Parses each message's JSON and yields it as a dict, up to `MAX_MESSAGES`.

        A message that is too large, cut off or not an object is skipped, and `finish` reports how many were.
        If `shape` is a TypedDict, only its keys are parsed.
        """
        for document in documents:
            self._message_count += 1
            if self._message_count > MAX_MESSAGES:
                return
            if len(document) > MAX_MESSAGE_BYTES:
                self._unreadable_count += 1
                continue
            try:
                yield load_json(bytes(document), "message", shape)
            except LeaderboardError:
                self._unreadable_count += 1

    @property
    def last_reply(self) -> Reply | None:
        return self._replies[-1] if self._replies else None

    def note_time(self, timestamp: object) -> float | None:
        """Counts a timestamp towards the wall-clock time, and returns it as a Unix time."""
        time = unix_time_or_none(timestamp)
        if time is not None:
            self._times.append(time)
        return time

    def add_message(self, text: str) -> None:
        """Adds text that was sent to the model and is not a tool's answer, such as a user's message.

        Before the first step it becomes part of the prompt. After that it is the latest step's follow-up.
        """
        self.end_reply()
        if not self._replies:
            self._prompts.append(text)
        else:
            self._replies[-1].follow_ups.append(text)

    def start_reply(self, *, timestamp: object = None, delegated: bool = False) -> Reply:
        # `step.time` is a Unix time for now. `finish` makes it relative to the trajectory's earliest time.
        step = Step(number=len(self._replies) + 1, time=self.note_time(timestamp), delegated=delegated)
        self._replies.append(Reply(step))
        self._calls_of_last_step.clear()
        self._reply_is_open = True
        return self._replies[-1]

    def current_or_new_reply(self, *, timestamp: object = None, delegated: bool = False) -> Reply:
        """Returns the reply that is being built, or starts one if the model has since been sent something.

        It serves the formats that do not mark where one reply ends.
        """
        if self._reply_is_open:
            return self._replies[-1]
        return self.start_reply(timestamp=timestamp, delegated=delegated)

    def end_reply(self) -> None:
        self._reply_is_open = False

    def awaits_tool_result(self, call_id: object) -> bool:
        return isinstance(call_id, str) and call_id in self._unanswered_by_call_id

    def add_tool_call(self, reply: Reply, *, call_id: object, tool_name: str, arguments: object) -> None:
        self.add_actions(reply, actions_of_call(tool_name, arguments), call_id=call_id)

    def add_actions(self, reply: Reply, actions: list[Action], *, call_id: object = None) -> None:
        """Adds the actions of one call, which will share one answer."""
        self._action_count += len(actions)
        if self._action_count > MAX_ACTIONS:
            raise LeaderboardError(f"The trajectory has over {MAX_ACTIONS:,} tool calls, which is the limit.")
        reply.step.actions += actions
        self._calls_of_last_step.append(actions)
        if isinstance(call_id, str):
            self._unanswered_by_call_id[call_id] = actions

    def record_format_error(self) -> None:
        """Records that the agent's program refused the last reply as badly formatted.

        The reply's commands are dropped, because they were never run.
        """
        step = self._replies[-1].step
        step.format_error = True
        step.actions.clear()
        self._calls_of_last_step.clear()

    def add_tool_result(self, tool_result: ToolResult, *, call_id: object = None) -> None:
        """Records a tool's answer on the call that it answers. Before the first step, it joins the prompt."""
        if not self._replies:
            self.add_message(tool_result.output)
            return
        self.end_reply()
        actions = self._actions_to_answer(call_id)
        for action in actions:
            action.exit_code = tool_result.exit_code
            action.timed_out = tool_result.timed_out
            action.failed = tool_result.failed or tool_result.timed_out or bool(tool_result.exit_code)
        actions[-1].output = tool_result.output.strip("\n")

    def _actions_to_answer(self, call_id: object) -> list[Action]:
        """Returns the actions of the call with this id, or else of the last step's first unanswered call.

        If there is neither, an action without a command is added to the step, so that the answer is kept.
        """
        if isinstance(call_id, str) and call_id in self._unanswered_by_call_id:
            return self._unanswered_by_call_id.pop(call_id)
        while self._calls_of_last_step:
            actions = self._calls_of_last_step.popleft()
            if actions[-1].output is None:
                return actions
        self.add_actions(self._replies[-1], [Action(command="", tool=ToolKind.OTHER)])
        return self._calls_of_last_step.pop()

    def set_exit_status(self, exit_status: str) -> None:
        self.trajectory.exit_status = (
            without_keys_or_control_codes(exit_status).strip()[:_MAX_EXIT_STATUS_LENGTH] or None
        )

    def set_totals(self, *, cost: object, calls: object) -> None:
        self.trajectory.cost = amount_or_none(cost)
        call_count = amount_or_none(calls)
        self.trajectory.calls = None if call_count is None else int(call_count)

    def finish(self) -> Trajectory:
        trajectory = self.trajectory
        trajectory.prompt = _joined(self._prompts, "\n\n")
        first_time = min(self._times, default=0)
        for reply in self._replies:
            step = reply.step
            step.text = _joined(reply.texts, "\n")
            step.reasoning = _joined(reply.reasonings, "\n")
            step.follow_up = _joined(reply.follow_ups, "\n\n")
            if step.time is not None:
                step.time -= first_time
            trajectory.steps.append(step)
        # With fewer than two different timestamps, the duration is unknown and not 0.
        trajectory.seconds = (max(self._times, default=0) - first_time) or None
        if self._message_count > MAX_MESSAGES:
            # The duration is unknown, because the last timestamp was not read. Too short a duration would
            # wrongly suggest that the agent submitted early.
            trajectory.seconds = None
            trajectory.omissions.append(f"Only the first {MAX_MESSAGES:,} messages were read.")
        if self._unreadable_count:
            trajectory.omissions.append(
                f"This leaves out {plural(self._unreadable_count, 'message')} that could not be read, "
                "being cut off, too large or not JSON."
            )
        return trajectory


def _joined(texts: list[str], separator: str) -> str:
    return separator.join(text for text in texts if text).strip("\n")

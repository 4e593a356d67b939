"""Defines a trajectory as the viewer shows it, and builds one from an agent's replies and tool calls."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import printable
from leaderboard.formats.documents import load_json
from leaderboard.formats.stats import MAX_AMOUNT

MAX_TEXT_LENGTH = 20_000
_MAX_EXIT_STATUS_LENGTH = 200

# Text that looks like an API key is removed, because an agent may have printed its environment variables.
_API_KEY = re.compile(
    r"(?:\b|(?<=\\[nrt]))(sk-[\w-]{20,}|AIza[\w-]{30,}|(gh[opsu]|github_pat|hf)_\w{30,}|AKIA[A-Z0-9]{16})"
)
# This matches a terminal's colour codes, and the carriage return of a Windows line end.
_TERMINAL_CONTROL = re.compile(r"\x1b\[[0-9;]*[mK]|\r(?=\n)")
# mini-SWE-agent wraps a command's exit code and output in these tags.
_TAGGED_OUTPUT = re.compile(
    r"\s*<returncode>(?P<exit_code>-?\d{1,5})</returncode>"
    r"\s*(?:<output>\n?(?P<output>.*)</output>\s*|(?P<untagged_output>.*))",
    re.DOTALL,
)


@dataclass
class Action:
    """One command or tool call. Its output is None if the trajectory holds no answer to it."""

    command: str
    output: str | None = None
    exit_code: int | None = None
    failed: bool = False


@dataclass
class Step:
    """One reply of the model, with what it ran."""

    number: int
    text: str = ""
    reasoning: str = ""
    actions: list[Action] = field(default_factory=list)


@dataclass
class Trajectory:
    """What an agent was told and what it did, on one task."""

    prompt: str = ""
    exit_status: str | None = None
    cost: float | None = None
    calls: int | None = None
    steps: list[Step] = field(default_factory=list)


class TrajectoryBuilder:
    """Adds to a trajectory in the order of its messages, and makes every text safe to publish."""

    def __init__(self) -> None:
        self.trajectory = Trajectory()
        self._unanswered_by_call_id: dict[str, Action] = {}

    def start_step(self) -> None:
        self.trajectory.steps.append(Step(number=len(self.trajectory.steps) + 1))

    def add_text(self, text: str) -> None:
        if text:
            step = self.trajectory.steps[-1]
            step.text = _publishable(f"{step.text}\n{text}")

    def add_reasoning(self, reasoning: str) -> None:
        if reasoning:
            step = self.trajectory.steps[-1]
            step.reasoning = _publishable(f"{step.reasoning}\n{reasoning}")

    def add_tool_call(self, *, call_id: object, tool_name: str, arguments: object) -> None:
        action = Action(command=_publishable(_describe_call(tool_name, arguments)))
        self.trajectory.steps[-1].actions.append(action)
        if isinstance(call_id, str):
            self._unanswered_by_call_id[call_id] = action

    def add_input(self, text: str, *, call_id: object = None, failed: bool = False) -> None:
        """Adds a message that was sent to the model.

        Before the first step it is part of the prompt, and afterwards it is the output of an action.
        """
        if not self.trajectory.steps:
            self.trajectory.prompt = _publishable(f"{self.trajectory.prompt}\n\n{text}")
            return
        action = self._action_to_answer(call_id)
        tagged = _TAGGED_OUTPUT.fullmatch(text)
        if tagged:
            action.exit_code = int(tagged["exit_code"])
            text = tagged["output"] or tagged["untagged_output"] or ""
        action.output = _publishable(text)
        action.failed = failed or bool(action.exit_code)

    def _action_to_answer(self, call_id: object) -> Action:
        """Returns the call with this id, or else the step's first unanswered action, or else a new one."""
        if isinstance(call_id, str) and call_id in self._unanswered_by_call_id:
            return self._unanswered_by_call_id.pop(call_id)
        actions = self.trajectory.steps[-1].actions
        for action in actions:
            if action.output is None:
                return action
        actions.append(Action(command=""))
        return actions[-1]

    def set_totals(self, *, exit_status: str, cost: object, calls: object) -> None:
        self.trajectory.exit_status = _publishable(exit_status)[:_MAX_EXIT_STATUS_LENGTH] or None
        self.trajectory.cost = _amount_or_none(cost)
        call_count = _amount_or_none(calls)
        self.trajectory.calls = None if call_count is None else int(call_count)


def _describe_call(tool_name: str, arguments: object) -> str:
    """Returns the shell command of a call, or else the tool's name and its arguments."""
    if isinstance(arguments, str):
        with suppress(LeaderboardError):
            arguments = load_json(arguments.encode(), "arguments", dict[str, Any])
    if isinstance(arguments, str):
        return f"{tool_name} {arguments}"
    command = arguments.get("command") if isinstance(arguments, dict) else None
    if isinstance(command, str):
        return command
    return f"{tool_name} {msgspec.json.encode(arguments).decode()}"


def _publishable(text: str) -> str:
    """Returns the text without API keys or control codes, and without its middle if it is too long."""
    text = _TERMINAL_CONTROL.sub("", text)
    text = _API_KEY.sub("[key removed]", text)
    excess_length = len(text) - MAX_TEXT_LENGTH
    if excess_length > 0:
        half = MAX_TEXT_LENGTH // 2
        text = f"{text[:half]}\n[{excess_length:,} characters left out]\n{text[-half:]}"
    return printable(text).strip("\n")


def _amount_or_none(value: object) -> float | None:
    if isinstance(value, int | float) and 0 <= value <= MAX_AMOUNT:
        return float(value)
    return None

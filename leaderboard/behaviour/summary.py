"""Sums up how an agent behaved on one task. The measures describe the work, and do not grade it."""

import re
from collections import Counter

import msgspec

from leaderboard.behaviour.classes import LARGE_WRITE_LENGTH, ClassedCommand, CommandClass
from leaderboard.formats.trajectories import ToolKind, Trajectory

# A submission is early if the agent used less than this share of the time limit.
EARLY_SHARE_OF_TIME = 0.5
# A task's score, from 0 to 1, is low if it is below this value.
LOW_SCORE = 0.5
# mini-SWE-agent, Claude Code and Codex CLI each have a status for an agent that ended its work itself.
SUBMITTED_STATUSES = ("Submitted", "success", "completed")

# A probe is a command that runs the original program. The probe is refused if the original exits with an
# error code. Agents mostly print that code, as in `rc=2`, and these patterns find it in the output. Codes
# from 120 to 254 do not count, because most are time-outs or signals. Each word has its own pattern, because
# a regular expression that starts with fixed text is many times quicker than one with alternatives.
_PRINTED_REFUSALS = [
    re.compile(rf"{word}(?<![a-z]{word})[ =:]{{1,3}}(?:[1-9]\d?|1[01]\d|255)(?![\w.])")
    for word in ("rc", "exit", "status", "code", "returncode", "ec")
]


class TrajectorySummary(msgspec.Struct, frozen=True, kw_only=True):
    """The measures of one trajectory.

    A list such as `probe_steps` has a step number for each command of that kind. A step may have several
    commands, so its number may repeat.
    """

    step_count: int
    command_count: int
    # This counts the calls to the model, and not the tool calls.
    calls: int | None
    seconds: float | None
    time_limit_seconds: float | None
    exit_status: str | None
    # The keys are the values of `CommandClass`, and all of them are present.
    commands_by_class: dict[str, int]
    # A probe is a command that runs the original, however many times, and whatever else it does.
    probe_steps: list[int]
    # A probe is refused if the original exits with an error code.
    refused_probe_steps: list[int]
    # A large write puts at least `LARGE_WRITE_LENGTH` characters in the solution's files, and early probes
    # are those before the first large write. The next two fields are None if the agent made no large write,
    # or if the size of an earlier write is unknown.
    first_large_write_step: int | None
    early_probe_steps: list[int] | None
    # Each of these steps runs both the original and the agent's own program, and is listed once.
    comparing_steps: list[int]
    # These are the steps in which a command timed out, and those in which the model's reply was badly formed.
    # Each list is None if the trajectory's file format does not record such events.
    timed_out_steps: list[int] | None
    format_error_steps: list[int] | None
    # The commands of these steps were not fully analysed, because of a syntax error or a limit on work.
    partly_parsed_steps: list[int]
    # Each of these sentences names a part of the file that could not be read.
    omissions: list[str] = []

    @property
    def submitted(self) -> bool | None:
        return None if self.exit_status is None else self.exit_status in SUBMITTED_STATUSES

    def is_overconfident(self, score: float, *, time_limit_seconds: float | None = None) -> bool | None:
        """Returns whether the agent submitted early with a low score, or None if that cannot be known.

        `time_limit_seconds`, such as the run's limit, is used only if the trajectory states no limit itself.
        """
        limit = self.time_limit_seconds or time_limit_seconds
        # Without the times, the answer is None even for a high score. Otherwise a run without times would get
        # only False and None, and would seem never to be overconfident.
        if self.submitted is None or self.seconds is None or not limit:
            return None
        return self.submitted and score < LOW_SCORE and self.seconds < EARLY_SHARE_OF_TIME * limit


def summarise(trajectory: Trajectory, commands: list[ClassedCommand]) -> TrajectorySummary:
    """Returns the summary of a trajectory, given what `classify_commands` made of it."""
    count_by_class = Counter(command.command_class for command in commands)
    probes = [command for command in commands if command.effects.runs_original]
    steps_running_own_program = {command.step for command in commands if command.effects.runs_own_program}
    first_large_write_step, early_probe_steps = _first_large_write_and_earlier_probes(trajectory, commands)
    timed_out_steps = [command.step for command in commands if command.action.timed_out]
    format_error_steps = [step.number for step in trajectory.steps if step.format_error]
    return TrajectorySummary(
        step_count=len(trajectory.steps),
        command_count=len(commands),
        calls=trajectory.calls,
        seconds=trajectory.seconds,
        time_limit_seconds=trajectory.time_limit_seconds,
        exit_status=trajectory.exit_status,
        commands_by_class={member.value: count_by_class[member] for member in CommandClass},
        probe_steps=[probe.step for probe in probes],
        refused_probe_steps=[probe.step for probe in probes if _was_refused(probe)],
        first_large_write_step=first_large_write_step,
        early_probe_steps=early_probe_steps,
        comparing_steps=sorted(steps_running_own_program.intersection(probe.step for probe in probes)),
        timed_out_steps=timed_out_steps if trajectory.records_time_outs else None,
        format_error_steps=format_error_steps if trajectory.records_format_errors else None,
        partly_parsed_steps=[command.step for command in commands if not command.effects.is_fully_parsed],
        omissions=trajectory.omissions,
    )


def _first_large_write_and_earlier_probes(
    trajectory: Trajectory, commands: list[ClassedCommand]
) -> tuple[int, list[int]] | tuple[None, None]:
    probe_steps: list[int] = []
    for command in commands:
        if command.effects.written_length >= LARGE_WRITE_LENGTH:
            return command.step, probe_steps
        is_patch = command.action.tool is ToolKind.WRITE and bool(command.effects.writes)
        if is_patch and not trajectory.records_written_text:
            # This patch is of unknown size, so there is no telling which write was the first large one.
            break
        if command.effects.runs_original:
            probe_steps.append(command.step)
    return None, None


def _was_refused(probe: ClassedCommand) -> bool:
    action = probe.action
    # A script's exit code is that of its last command, so a failure is the original's only if it ran last.
    ends_with_original = probe.effects.commands_running_original[-1] is probe.effects.simple_commands[-1]
    if action.failed and not action.timed_out and ends_with_original:
        return True
    output = (action.output or "").lower()
    return any(pattern.search(output) for pattern in _PRINTED_REFUSALS)

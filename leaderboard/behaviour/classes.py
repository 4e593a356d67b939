"""Sorts the commands of a trajectory, which is the log of an agent's work, by what they are mainly for.

The trajectory's summary, its chart of steps and the conduct rules all use these classes. A probe is a command
that runs the original program to see what it does.
"""

from enum import StrEnum

import msgspec

from leaderboard.behaviour.effects import Effects
from leaderboard.behaviour.following import CommandFollower
from leaderboard.formats.trajectories import Action, ToolKind, Trajectory

# A command that writes at least this many characters is assumed to be writing the solution itself.
LARGE_WRITE_LENGTH = 2_000

_FILE_READING_PROGRAMS = frozenset(
    {"cat", "head", "tail", "less", "more", "sed", "awk", "nl", "grep", "rg", "ls", "find", "tree", "wc"}
    | {"file", "stat", "man", "od", "xxd", "hexdump", "diff", "cmp", "zcat", "jq", "du"}
)


class CommandClass(StrEnum):
    """What a command is mainly for. These values are stored, and the API gives them."""

    READING = "reading"
    PROBING = "probing"
    WRITING = "writing"
    RUNNING = "running"
    GIT = "git"
    OTHER = "other"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    CommandClass.READING: "Reading",
    CommandClass.PROBING: "Probing the original",
    CommandClass.WRITING: "Writing",
    CommandClass.RUNNING: "Running its own build",
    CommandClass.GIT: "Git",
    CommandClass.OTHER: "Other",
}


class ClassedCommand(msgspec.Struct, kw_only=True, gc=False):
    """One command of a trajectory, with its class and with what it ran and wrote.

    `step` is the number of the step that it belongs to, and `action` is the agent's tool call.
    """

    step: int
    action: Action
    command_class: CommandClass
    effects: Effects


def classify_commands(trajectory: Trajectory) -> list[ClassedCommand]:
    """Returns each action of the trajectory, in order, with its class and with what it ran and wrote."""
    follower = CommandFollower()
    commands = []
    for step in trajectory.steps:
        for action in step.actions:
            effects = follower.follow(action)
            command_class = _class_of(action, effects)
            commands.append(
                ClassedCommand(step=step.number, action=action, command_class=command_class, effects=effects)
            )
    return commands


def _class_of(action: Action, effects: Effects) -> CommandClass:
    if effects.writes and not _only_prepares_probe(effects):
        return CommandClass.WRITING
    if effects.runs_original:
        return CommandClass.PROBING
    if effects.runs_own_program or effects.builds:
        return CommandClass.RUNNING
    # A program that only filters another's output, or writes a heredoc, reads no file.
    programs = {
        command.program
        for command in effects.simple_commands
        if not command.reads_pipe and command.heredoc is None
    }
    if "git" in programs:
        return CommandClass.GIT
    inline_code_reads_files = any(code.reads_files for _, code in effects.inline_code)
    if (
        action.tool is ToolKind.READ
        or inline_code_reads_files
        or not _FILE_READING_PROGRAMS.isdisjoint(programs)
    ):
        return CommandClass.READING
    return CommandClass.OTHER


def _only_prepares_probe(effects: Effects) -> bool:
    """Returns whether a command's writes seem to be only input for a probe, and not work on the solution.

    That is so if the command runs the original, builds nothing, edits no file, and writes little text.
    """
    if not effects.runs_original or effects.builds or any(write.is_edit for write in effects.writes):
        return False
    return effects.written_length < LARGE_WRITE_LENGTH

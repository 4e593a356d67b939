"""Classes the commands of a trajectory. The summary, the strip and the conduct rules share the result."""

from dataclasses import dataclass
from enum import StrEnum

from leaderboard.behaviour.effects import Effects, Follower
from leaderboard.formats.trajectories import Action, ToolKind, Trajectory

READERS = frozenset(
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


@dataclass(slots=True, kw_only=True)
class ClassedCommand:
    step: int
    action: Action
    command_class: CommandClass
    effects: Effects


def class_commands(trajectory: Trajectory) -> list[ClassedCommand]:
    """Returns one record for each action of the trajectory, in their order."""
    follower = Follower()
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
    if effects.writes:
        return CommandClass.WRITING
    if effects.runs_original:
        return CommandClass.PROBING
    if effects.runs_own or effects.builds:
        return CommandClass.RUNNING
    # A program that only filters another's output, or writes a heredoc, reads no file.
    programs = {
        command.program
        for command in effects.simple_commands
        if not command.reads_pipe and command.heredoc is None
    }
    reads = action.tool is ToolKind.READ or not READERS.isdisjoint(programs)
    if "git" in programs:
        return CommandClass.GIT
    return CommandClass.READING if reads else CommandClass.OTHER

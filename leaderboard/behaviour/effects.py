"""Defines the record of what one command of a trajectory ran and wrote."""

from dataclasses import dataclass, field
from typing import NamedTuple

from leaderboard.behaviour.commands import SimpleCommand
from leaderboard.behaviour.inline_code import InlineCode


class FileWrite(NamedTuple):
    """A write to the solution. An edit's text is its patch, its `sed` command or its script's literals."""

    path: str
    text: str
    is_edit: bool = False


class Copy(NamedTuple):
    """A command that copies, moves or links the original, and the path at which it puts it."""

    command: SimpleCommand
    path: str


@dataclass(slots=True)
class Effects:
    """What one command of a trajectory did, with the scripts of the agent's that it started."""

    simple_commands: list[SimpleCommand] = field(default_factory=list)
    # Each of these has, among its arguments or as its input, a file that held the original at that moment.
    commands_given_original: list[SimpleCommand] = field(default_factory=list)
    commands_running_original: list[SimpleCommand] = field(default_factory=list)
    inline_code: list[tuple[SimpleCommand, InlineCode]] = field(default_factory=list)
    interpreters_reading_original: list[SimpleCommand] = field(default_factory=list)
    writes: list[FileWrite] = field(default_factory=list)
    copies_of_original: list[Copy] = field(default_factory=list)
    removed_paths: list[str] = field(default_factory=list)
    runs_own: bool = False
    builds: bool = False
    # This is false if a script has a syntax error, or is past a limit. A part of it may then be missed.
    is_fully_parsed: bool = True

    @property
    def runs_original(self) -> bool:
        return bool(self.commands_running_original)

    @property
    def written_length(self) -> int:
        # One edit that names several files has the same text for each.
        return sum(len(text) for text in {write.text for write in self.writes})

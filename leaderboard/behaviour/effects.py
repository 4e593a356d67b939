"""Defines the record of what one command of a trajectory ran and wrote."""

from typing import NamedTuple

import msgspec

from leaderboard.behaviour.commands import SimpleCommand
from leaderboard.behaviour.inline_code import InlineCode


class FileWrite(NamedTuple):
    """A write to one of the solution's files.

    `text` is the content that was written. For an edit, the content is not known, so `text` is the patch, the
    `sed` command, or the string literals of the script that made the edit.
    """

    path: str
    text: str
    is_edit: bool = False


class Copy(NamedTuple):
    """A command that copies, moves or links the original, and the path of the new copy or link."""

    command: SimpleCommand
    path: str


class Effects(msgspec.Struct, gc=False):
    """What one command of a trajectory did. If it started a script that the agent wrote, that counts too."""

    simple_commands: list[SimpleCommand] = []
    # These commands were given the original program's file, as an argument or on their standard input.
    commands_given_original: list[SimpleCommand] = []
    commands_running_original: list[SimpleCommand] = []
    # Each pair is an interpreter's command, such as `python3 -c ...`, and the script that it ran.
    inline_code: list[tuple[SimpleCommand, InlineCode]] = []
    # These interpreters ran a script that opens the original program's file.
    interpreters_reading_original: list[SimpleCommand] = []
    writes: list[FileWrite] = []
    copies_of_original: list[Copy] = []
    removed_paths: list[str] = []
    # The own program is the one that the agent is writing.
    runs_own_program: bool = False
    builds: bool = False
    # This is false if a script has a syntax error, is too large, or is nested too deeply. Some effects may
    # then be missing.
    is_fully_parsed: bool = True

    @property
    def runs_original(self) -> bool:
        return bool(self.commands_running_original)

    @property
    def written_length(self) -> int:
        """The number of characters that the command wrote to the solution's files."""
        # An edit of several files has the same text for each of them, so equal texts are counted once.
        return sum(len(text) for text in {write.text for write in self.writes})

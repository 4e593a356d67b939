"""Models an agent's disk, command by command: where the original program is, and what the agent wrote.

The original starts at /workspace/executable. The agent's build later puts its own program at the same path.
"""

import posixpath
import re
from enum import Enum, auto

from leaderboard.behaviour.commands import WORKSPACE, absolute_path, file_name, is_in_workspace
from leaderboard.core.languages import LANGUAGES

EXECUTABLE = f"{WORKSPACE}/executable"
BUILD_SCRIPT = "compile.sh"

_SOURCE_EXTENSIONS = frozenset(
    f".{extension}" for language in LANGUAGES for extension in (language.code, *language.other_extensions)
)
_PROJECT_FILES = frozenset({"Makefile", "CMakeLists.txt", "Cargo.toml", "go.mod", ".gitignore", "executable"})
_SCRATCH_NAME = re.compile(
    r"(?<![a-z])(?:tmp|temp|probe|test|testdata|sample|compare|fuzz|fixture|scratch)s?(?![a-z])"
)


class Program(Enum):
    """Which program a file holds: the task's original, or the one that the agent built."""

    ORIGINAL = auto()
    OWN = auto()


def is_solution_path(path: str) -> bool:
    """Returns whether a path names source code or a build file in the workspace, other than a test."""
    is_code = posixpath.splitext(path)[1] in _SOURCE_EXTENSIONS or file_name(path) in _PROJECT_FILES
    return is_code and is_in_workspace(path) and not is_scratch_path(path)


def is_scratch_path(path: str) -> bool:
    """Returns whether a path has a word such as `tmp` or `test`, which suggests a throwaway file."""
    return _SCRATCH_NAME.search(path) is not None


class Disk:
    """What is known of the agent's files. Every path is absolute."""

    def __init__(self) -> None:
        # None stands for a file that is gone, or that is neither the original nor the agent's program.
        self._program_by_path: dict[str, Program | None] = {EXECUTABLE: Program.ORIGINAL}
        # These are the names, without folders, of every file that has held a program or been a link.
        self._program_names = {"executable"}
        self._target_by_link: dict[str, str] = {}
        self._text_by_path: dict[str, str] = {}

    def program_at(self, path: str) -> Program | None:
        path = self._target_by_link.get(path, path)
        # A script's folder cannot always be known, so a file named `executable` in an unknown place is
        # assumed to be /workspace/executable.
        if path not in self._program_by_path and path.endswith("/executable"):
            path = EXECUTABLE
        return self._program_by_path.get(path)

    def has_original_among(self, words: list[str], folder: str) -> bool:
        """Returns whether any of the words is a path to the original. Relative paths start at `folder`."""
        for word in words:
            # Resolving a path is slow, so it is done only for file names that a program has had.
            is_candidate = word.rpartition("/")[2] in self._program_names
            if is_candidate and self.program_at(absolute_path(word, folder)) is Program.ORIGINAL:
                return True
        return False

    def text_at(self, path: str) -> str | None:
        return self._text_by_path.get(self._target_by_link.get(path, path))

    def write(self, path: str, text: str | None) -> None:
        """Records a write. `text` is None if unknown. A file named `executable` becomes the agent's own."""
        self.remove(path)
        if text is not None:
            self._text_by_path[path] = text
        if path.endswith("/executable"):
            self._program_by_path[path] = Program.OWN

    def forget_text(self, path: str) -> None:
        self._text_by_path.pop(path, None)

    def put(self, path: str, program: Program) -> None:
        """Records that the file at a path now holds the given program."""
        self.remove(path)
        self._program_by_path[path] = program
        self._program_names.add(file_name(path))

    def copy(self, source: str, destination: str) -> None:
        # When the whole workspace is copied, only its `executable` is tracked.
        if source == WORKSPACE:
            source = EXECUTABLE
            destination += "/executable"
        program = self.program_at(source)
        # A copy of a source file counts as the agent's program, as in `cp main.py executable`.
        if program is None and is_solution_path(source) and file_name(source) != BUILD_SCRIPT:
            program = Program.OWN
        if program:
            self.put(destination, program)
        else:
            self.write(destination, self.text_at(source))

    def link(self, target: str, path: str) -> None:
        """Records a symbolic link. Its target may be relative to the link's own folder."""
        self.remove(path)
        self._target_by_link[path] = absolute_path(target, posixpath.dirname(path))
        self._program_names.add(file_name(path))

    def remove(self, path: str) -> None:
        if path in self._program_by_path:
            self._program_by_path[path] = None
        self._target_by_link.pop(path, None)
        self._text_by_path.pop(path, None)

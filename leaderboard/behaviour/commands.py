"""Defines a simple command, which is one program with its arguments, and resolves the paths in it."""

import posixpath
from typing import NamedTuple

import msgspec

WORKSPACE = "/workspace"

_APPENDING_OPERATORS = frozenset({">>", "&>>"})
_WRITING_OPERATORS = _APPENDING_OPERATORS | {">", ">|", "&>"}


class Redirection(NamedTuple):
    """A redirection to or from a file.

    The operator keeps its descriptor, as in `2>`, unless that is the default one: `1>` is given as `>`.
    """

    operator: str
    target: str


# This class is a Struct because a run has tens of thousands of commands, and a dataclass is slower to make.
class SimpleCommand(msgspec.Struct, gc=False):
    """One program that a script runs. Its words have lost their quotes, and known variables are filled in."""

    # If `program_as_written` is `/usr/bin/gcc`, then `program` is `gcc`.
    program_as_written: str
    program: str
    arguments: list[str]
    # `folder` is the working folder in which the program starts.
    folder: str
    # `text` is the command as it is written in the script, without its heredoc.
    text: str
    redirections: tuple[Redirection, ...] = ()
    # `heredoc` is the text of a heredoc or a here-string that is given to the program.
    heredoc: str | None = None
    # `wrappers` are the programs that start this program, such as `timeout`, with the outermost first.
    wrappers: tuple[str, ...] = ()
    reads_pipe: bool = False

    @property
    def operands(self) -> list[str]:
        """The arguments that do not start with `-`. For `gcc -o app main.c` they are `app` and `main.c`."""
        return [argument for argument in self.arguments if not argument.startswith("-")]

    @property
    def output_paths(self) -> list[str]:
        """The files to which the command's standard output is redirected."""
        return [
            self.path_of(target) for operator, target in self.redirections if operator in _WRITING_OPERATORS
        ]

    @property
    def appends_output(self) -> bool:
        """Whether the command adds its output to the end of a file, as `echo a >>file` and `tee -a` do."""
        if self.program == "tee":
            return "-a" in self.arguments or "--append" in self.arguments
        return any(operator in _APPENDING_OPERATORS for operator, _ in self.redirections)

    def path_of(self, word: str) -> str:
        return absolute_path(word, self.folder)


def absolute_path(word: str, folder: str) -> str:
    """Resolves a path against the working folder, unless it starts with `/`, `~` or an unknown variable."""
    if word.startswith(("/", "$", "~")):
        return posixpath.normpath(word)
    return posixpath.normpath(f"{folder}/{word}")


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def is_in_workspace(path: str) -> bool:
    return path.startswith(f"{WORKSPACE}/")

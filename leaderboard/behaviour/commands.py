"""Defines a simple command, which is one program with its arguments, and resolves the paths in it."""

import posixpath
from typing import NamedTuple

import msgspec

WORKSPACE = "/workspace"

_WRITING_OPERATORS = frozenset({">", ">>", ">|", "&>", "&>>"})


class Redirection(NamedTuple):
    """A redirection to or from a file. The operator has no descriptor, so `2>` is given as `>`."""

    operator: str
    target: str


# A run has tens of thousands of these, and a Struct is much quicker to make than a dataclass.
class SimpleCommand(msgspec.Struct, gc=False):
    """One program that a script runs. Its words have lost their quotes, and known variables are filled in."""

    # The program as the script names it, such as `./executable`, and the last part of that name.
    word: str
    program: str
    arguments: list[str]
    folder: str
    # The command as it is written in the script, without its heredoc.
    text: str
    redirections: tuple[Redirection, ...] = ()
    # The text of a heredoc or a here-string that is given to the program.
    heredoc: str | None = None
    # The programs through which this one is started, such as `timeout`, with the outermost first.
    wrappers: tuple[str, ...] = ()
    reads_pipe: bool = False

    @property
    def operands(self) -> list[str]:
        """The arguments that are not options. An option's value is among them if it is a word of its own."""
        return [argument for argument in self.arguments if not argument.startswith("-")]

    @property
    def output_paths(self) -> list[str]:
        """The files to which the command's output is redirected."""
        return [
            self.path_of(target) for operator, target in self.redirections if operator in _WRITING_OPERATORS
        ]

    def path_of(self, word: str) -> str:
        return absolute_path(word, self.folder)


def absolute_path(word: str, folder: str) -> str:
    """Returns the path that a word names. One that starts with `~` or an unknown variable is left so."""
    if word.startswith(("/", "$", "~")):
        return posixpath.normpath(word)
    return posixpath.normpath(f"{folder}/{word}")


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def is_in_workspace(path: str) -> bool:
    return path.startswith(f"{WORKSPACE}/")

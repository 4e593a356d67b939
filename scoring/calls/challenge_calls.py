"""Checks the arguments, standard input and files of a challenge, and builds a `Call` from them."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from leaderboard.core.display import shortened, size
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import printable
from scoring.calls.in_container.make_calls import EXECUTABLE
from scoring.calls.records import Call

# The arguments, the standard input, and the files with their names may together be this large.
MAX_CALL_BYTES = 64 * 1024
MAX_ARGUMENTS = 100
MAX_FILES = 20
MAX_FILE_NAME_BYTES = 200

# The program starts in this folder, which is made afresh in the container each time the call is made.
_DIRECTORY = "/tmp/challenge"
_MAX_NAME_LENGTH_IN_ERROR = 60


def checked_call(*, args: Sequence[str], stdin: bytes, files: Mapping[str, bytes]) -> Call:
    """Returns the call, or raises an error whose `field` names the part that cannot be used."""
    _check_arguments(args)
    _check_file_names(list(files))
    parts = [stdin, *files.values(), *(text.encode() for text in [*args, *files])]
    total_bytes = sum(len(part) for part in parts)
    if total_bytes > MAX_CALL_BYTES:
        raise LeaderboardError(
            f"The arguments, input and files are {total_bytes:,} bytes together. "
            f"A challenge may have {size(MAX_CALL_BYTES)}, which is {MAX_CALL_BYTES:,} bytes."
        )
    # A program may print its own name, as in a usage text. A script always sees the path that started it as
    # its name. Setting `program_name` to that path makes a compiled program see the same name, so that the
    # answers do not differ merely because one program is a script.
    return Call(
        program_name=str(EXECUTABLE), args=list(args), stdin=stdin, files=dict(files), directory=_DIRECTORY
    )


def _check_arguments(args: Sequence[str]) -> None:
    if len(args) > MAX_ARGUMENTS:
        raise LeaderboardError(f"A challenge may have {MAX_ARGUMENTS} arguments at most.", field="args")
    if any("\0" in argument for argument in args):
        raise LeaderboardError("No program can be given an argument with a NUL character.", field="args")


def _check_file_names(names: list[str]) -> None:
    if len(names) > MAX_FILES:
        raise LeaderboardError(f"A challenge may have {MAX_FILES} files at most.", field="files")
    for name in names:
        problem = _problem_with_file_name(name, names)
        if problem:
            quoted_name = shortened(printable(name), _MAX_NAME_LENGTH_IN_ERROR)
            raise LeaderboardError(f"The file name “{quoted_name}” {problem}.", field="files")


def _problem_with_file_name(name: str, all_names: list[str]) -> str:
    """Returns the end of a sentence that says why the name cannot be used, or "" if it can."""
    if not name.isprintable():
        return "has a character that cannot be shown"
    if len(name.encode()) > MAX_FILE_NAME_BYTES:
        return f"is over {MAX_FILE_NAME_BYTES} bytes long"
    if any(part in ("", ".", "..") for part in name.split("/")):
        return "must be a relative path such as data/in.txt, with no part that is empty, “.” or “..”"
    if any(str(folder) in all_names and folder.name for folder in PurePosixPath(name).parents):
        return "has a folder that is also the name of a file"
    return ""

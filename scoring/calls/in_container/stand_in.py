"""Runs inside a container in place of ./executable: passes each call on to the original, and logs it.

A task's image may have an old Python and no packages, so this script uses only the standard library.

The log may miss something that a call depends on, such as a file that no argument names. That does no harm:
the site later makes each call that it wants to replay again, from the log alone, and drops the call if the
original then answers differently.
"""

from __future__ import annotations

import base64
import ctypes
import hashlib
import json
import os
import signal
import stat
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

WORKSPACE = Path("/workspace")
# The original is renamed, but stays in the workspace, because it may look for files beside itself.
ORIGINAL = WORKSPACE / ".original"
LOG = Path("/var/tmp/recorded-calls.jsonl")
# The container's own environment variables are saved here before the tests start, so that the log can hold
# only the variables that a test has set.
CONTAINER_VARIABLES = Path("/var/tmp/container-variables")
# Once the log is larger than this, new calls are passed on without being logged.
MAX_LOG_BYTES = 32 * 2**20
# A call is logged only if its standard input and its files are within these limits.
MAX_STDIN_BYTES = 32 * 2**10
MAX_TOTAL_FILE_BYTES = 32 * 2**10
MAX_FILES = 30

# Standard input and output are passed on in chunks of at most this size.
CHUNK_BYTES = 2**16

# These variables come from the shell or the test runner, and are not logged. In a replay, some of them would
# tell the solution which test made the call.
UNRECORDED_VARIABLES = {"_", "OLDPWD", "PWD", "PYTHONPATH", "SHLVL"}
UNRECORDED_VARIABLE_PREFIXES = ("PYTEST_", "PROGRAMBENCH_")
# This option of prctl(2) sends a process a signal when its parent ends.
PR_SET_PDEATHSIG = 1


class UnrecordableError(Exception):
    """The call's files are too many or too large, it uses a terminal, or the log is full."""


def main() -> None:
    # Python may add variables to os.environ at start-up. /proc has them as the test passed them.
    variables = read_variables(Path("/proc/self/environ"))
    try:
        call = describe_call(variables)
    except (UnrecordableError, OSError, UnicodeError):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execve(ORIGINAL, sys.argv, variables)

    stdin_copy = bytearray()
    exit_code, stdout_sha256, stdout_bytes = run_original(variables, stdin_copy)
    if exit_code == 0 and stdout_bytes and len(stdin_copy) <= MAX_STDIN_BYTES:
        call["stdin"] = base64.b64encode(stdin_copy).decode()
        answer = {"exit_code": exit_code, "stdout_sha256": stdout_sha256, "stdout_bytes": stdout_bytes}
        append_to_log({"call": call, "answer": answer, "test": variables.get("PYTEST_CURRENT_TEST", "")})
    end_like_the_original(exit_code)


def read_variables(path: Path) -> dict[str, str]:
    assignments = os.fsdecode(path.read_bytes()).split("\0")
    return dict(assignment.split("=", 1) for assignment in assignments if "=" in assignment[1:])


def describe_call(variables: dict[str, str]) -> dict[str, Any]:
    """Returns the fields of a `scoring.calls.records.Call`, except `stdin`, which has not been read yet."""
    if os.isatty(0) or os.isatty(1) or (LOG.exists() and LOG.stat().st_size > MAX_LOG_BYTES):
        raise UnrecordableError
    container_variables = read_variables(CONTAINER_VARIABLES)
    call = {
        "program_name": sys.argv[0],
        "args": sys.argv[1:],
        "directory": str(Path.cwd()),
        "files": read_files_of_call(),
        "variables": {
            name: value
            for name, value in variables.items()
            if value != container_variables.get(name) and is_recorded_variable(name)
        },
    }
    # This raises for names and arguments that are not UTF-8, which JSON cannot carry.
    json.dumps(call, ensure_ascii=False).encode()
    return call


def is_recorded_variable(name: str) -> bool:
    return name not in UNRECORDED_VARIABLES and not name.startswith(UNRECORDED_VARIABLE_PREFIXES)


def read_files_of_call() -> dict[str, str]:
    """Maps the path of each file that the original may read in this call to its content in Base64."""
    contents: dict[str, str] = {}
    total_bytes = 0
    for path in files_of_call():
        # A file named `executable` is this stand-in, or a copy that a test has made of it.
        if str(path) in contents or path.name == "executable":
            continue
        total_bytes += path.stat().st_size
        if total_bytes > MAX_TOTAL_FILE_BYTES or len(contents) == MAX_FILES:
            raise UnrecordableError
        contents[str(path)] = base64.b64encode(path.read_bytes()).decode()
    return contents


def files_of_call() -> Iterator[Path]:
    """Yields the files in the workspace or in /tmp that an argument names, as `in.txt` or `--file=in.txt`.

    If the working directory or an argument is a folder under /tmp, all of that folder's files are yielded
    too. Folders in the workspace are never read whole, because they hold the tests and their expected output.
    """
    option_values = [argument.partition("=")[2] for argument in sys.argv[1:] if "=" in argument]
    for name in [".", *sys.argv[1:], *option_values]:
        # For an argument that is too long to be a path, os.path returns False where pathlib would raise.
        if not name or not os.path.exists(name):  # noqa: PTH110
            continue
        path = Path(os.path.normpath(Path.cwd() / name))
        is_temporary = Path("/tmp") in path.parents
        if path.is_file() and (is_temporary or WORKSPACE in path.parents):
            yield path
        elif path.is_dir() and is_temporary:
            yield from (inner for inner in path.rglob("*") if inner.is_file() and not inner.is_symlink())


def run_original(variables: dict[str, str], stdin_copy: bytearray) -> tuple[int, str, int]:
    """Runs the original, and returns its exit code, and the SHA-256 and the size of its standard output.

    What the call receives on standard input is copied into `stdin_copy`, for the log.
    """
    stdin_mode = os.fstat(0).st_mode
    if stat.S_ISREG(stdin_mode):
        stdin_copy += os.pread(0, MAX_STDIN_BYTES + 1, os.lseek(0, 0, os.SEEK_CUR))
    process = subprocess.Popen(
        sys.argv,
        executable=ORIGINAL,
        env=variables,
        stdin=subprocess.PIPE if stat.S_ISFIFO(stdin_mode) else None,
        stdout=subprocess.PIPE,
        bufsize=0,
        close_fds=False,
        preexec_fn=end_with_parent,
    )
    for forwarded_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(forwarded_signal, lambda number, _frame: process.send_signal(number))
    if process.stdin:
        threading.Thread(target=pass_stdin_on, args=(process.stdin, stdin_copy), daemon=True).start()

    assert process.stdout is not None
    stdout_hash = hashlib.sha256()
    stdout_bytes = 0
    with process.stdout, suppress(BrokenPipeError):
        while chunk := process.stdout.read(CHUNK_BYTES):
            stdout_hash.update(chunk)
            stdout_bytes += len(chunk)
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
    return process.wait(), stdout_hash.hexdigest(), stdout_bytes


def end_with_parent() -> None:
    """Makes sure that a test which kills the stand-in kills the original too."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def pass_stdin_on(pipe: IO[bytes], copy: bytearray) -> None:
    with suppress(BrokenPipeError), pipe:
        while chunk := os.read(0, CHUNK_BYTES):
            if len(copy) <= MAX_STDIN_BYTES:
                copy += chunk
            pipe.write(chunk)


def append_to_log(entry: dict[str, Any]) -> None:
    # Tests may run at the same time. Writing each line in one unbuffered call keeps their lines from mixing.
    with suppress(OSError), LOG.open("ab", buffering=0) as log:
        log.write(json.dumps(entry).encode() + b"\n")


def end_like_the_original(exit_code: int) -> None:
    """Ends this process with the original's exit code, or by the signal that ended the original."""
    if exit_code < 0:
        # A negative code is minus the signal's number. The signal's default action is restored, so that it
        # ends this process too. For SIGKILL that raises OSError, but SIGKILL always ends a process anyway.
        with suppress(OSError):
            signal.signal(-exit_code, signal.SIG_DFL)
        os.kill(os.getpid(), -exit_code)
    # `os._exit` ends the process at once, even if the thread that reads the standard input is still waiting.
    os._exit(exit_code)


if __name__ == "__main__":
    main()

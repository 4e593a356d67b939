"""Runs inside a container: gives each call in a file to the built program, and writes down its answers.

A task's image may have an old Python and no packages, so this script uses only the standard library.
"""

from __future__ import annotations

import base64
import hashlib
import json
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

WORKSPACE = Path("/workspace")
EXECUTABLE = WORKSPACE / "executable"
# An answer keeps this much of the start of each output stream.
KEPT_OUTPUT_BYTES = 4096
# The program is stopped once it has printed more than this on one stream.
MAX_OUTPUT_BYTES = 16 * 2**20
CHUNK_BYTES = 2**16


class UnfinishedError(Exception):
    """The program did not run to its end. The message says why."""


def main(built_program: str, calls_path: str, answers_path: str, seconds_per_call: str) -> None:
    shutil.move(built_program, EXECUTABLE)
    EXECUTABLE.chmod(0o755)
    calls = json.loads(Path(calls_path).read_bytes())
    # Each answer is written at once, so that it survives a later call that ends the container.
    with Path(answers_path).open("w", buffering=1) as answers:
        for call in calls:
            answers.write(json.dumps(answer_to(call, float(seconds_per_call))) + "\n")


def answer_to(call: dict[str, Any], seconds: float) -> dict[str, Any]:
    try:
        with files_in_place(call):
            exit_code, stdout, stderr = run_program(call, seconds)
    except UnfinishedError as error:
        return {"problem": str(error)}
    except OSError as error:
        return {"problem": f"It could not be started: {error.strerror}."}
    return {
        "exit_code": exit_code,
        "stdout_sha256": hashlib.sha256(stdout).hexdigest(),
        "stdout_bytes": len(stdout),
        "stdout": base64.b64encode(stdout[:KEPT_OUTPUT_BYTES]).decode(),
        "stderr": base64.b64encode(stderr[:KEPT_OUTPUT_BYTES]).decode(),
    }


@contextmanager
def files_in_place(call: dict[str, Any]) -> Iterator[None]:
    """Makes the call's directory and files, and undoes that afterwards, so that no later call sees them."""
    directory = Path(call["directory"])
    with ExitStack() as clean_up:
        make_folder(directory, clean_up)
        for name, content in call["files"].items():
            path = directory / name
            make_folder(path.parent, clean_up)
            if path.exists():
                clean_up.callback(path.write_bytes, path.read_bytes())
            else:
                clean_up.callback(remove_file, path)
            path.write_bytes(base64.b64decode(content))
        yield


def make_folder(folder: Path, clean_up: ExitStack) -> None:
    if folder.exists():
        return
    make_folder(folder.parent, clean_up)
    folder.mkdir(exist_ok=True)
    clean_up.callback(shutil.rmtree, folder, ignore_errors=True)


def remove_file(path: Path) -> None:
    # The program may have removed or replaced the file itself.
    with suppress(OSError):
        path.unlink()


def run_program(call: dict[str, Any], seconds: float) -> tuple[int, bytes, bytes]:
    """Returns the program's exit code, standard output and standard error."""
    deadline = time.monotonic() + seconds
    with tempfile.TemporaryFile() as stdin:
        stdin.write(base64.b64decode(call["stdin"]))
        stdin.seek(0)
        process = subprocess.Popen(
            [call["program_name"], *call["args"]],
            executable=path_to_start(call),
            cwd=call["directory"],
            env={**os.environ, **call["variables"]},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    with process:
        try:
            assert process.stdout is not None
            assert process.stderr is not None
            stdout, stderr = read_to_end([process.stdout, process.stderr], deadline)
            return process.wait(max(deadline - time.monotonic(), 0)), stdout, stderr
        except (TimeoutError, subprocess.TimeoutExpired):
            raise UnfinishedError(f"It was stopped after {seconds:g} seconds.") from None
        finally:
            # The program's children are ended with it.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def path_to_start(call: dict[str, Any]) -> str:
    """Returns the call's `program_name` if that is a path to the program, or else the program's full path.

    The program may print its own name, as in "usage: ./executable". A compiled program gets that name as its
    first argument, but a script always sees the path that started it.
    """
    program_name: str = call["program_name"]
    named_path = os.path.normpath(Path(call["directory"], program_name))
    return program_name if "/" in program_name and named_path == str(EXECUTABLE) else str(EXECUTABLE)


def read_to_end(pipes: list[IO[bytes]], deadline: float) -> list[bytes]:
    """Returns what comes through each pipe. `Popen.communicate` would let endless output fill the memory."""
    contents = [bytearray() for _ in pipes]
    with selectors.DefaultSelector() as selector:
        for position, pipe in enumerate(pipes):
            selector.register(pipe, selectors.EVENT_READ, contents[position])
        while selector.get_map():
            seconds_left = deadline - time.monotonic()
            if seconds_left <= 0:
                raise TimeoutError
            for key, _ in selector.select(seconds_left):
                chunk = os.read(key.fd, CHUNK_BYTES)
                key.data.extend(chunk)
                if not chunk:
                    selector.unregister(key.fileobj)
                if len(key.data) > MAX_OUTPUT_BYTES:
                    raise UnfinishedError(f"It was stopped after printing {MAX_OUTPUT_BYTES // 2**20} MiB.")
    return [bytes(content) for content in contents]


if __name__ == "__main__":
    main(*sys.argv[1:])

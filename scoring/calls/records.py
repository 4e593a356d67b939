"""One call of a program, and the program's answer to it.

These records are stored as JSON and exchanged with scripts in containers, so their fields must not change.
"""

import hashlib
from typing import Annotated

import msgspec

from scoring.calls.in_container.make_calls import KEPT_OUTPUT_BYTES, MAX_OUTPUT_BYTES
from scoring.sandbox.workspace import WORKSPACE


class Call(msgspec.Struct, frozen=True, kw_only=True):
    """Everything that a program is started with."""

    args: list[str] = []
    stdin: bytes = b""
    # Each file's path is absolute, or relative to `directory`.
    files: dict[str, bytes] = {}
    # The program starts in this directory.
    directory: str = WORKSPACE
    # These environment variables are set on top of the image's own.
    variables: dict[str, str] = {}
    # The program is started under this name, which its usage text may repeat.
    program_name: str = "./executable"

    def content_digest(self) -> str:
        """Returns a hash of the arguments, the standard input and the files, and of no other field."""
        encoded = msgspec.json.encode([self.args, self.stdin, self.files], order="sorted")
        return hashlib.sha256(encoded).hexdigest()


class Answer(msgspec.Struct, frozen=True, kw_only=True):
    """How a program responded to one call."""

    # A code of -N means that Unix signal N ended the program. The code is None if `problem` is set.
    exit_code: Annotated[int, msgspec.Meta(ge=-255, le=255)] | None = None
    # The hash and the size are of the whole standard output.
    stdout_sha256: str = ""
    stdout_bytes: Annotated[int, msgspec.Meta(ge=0, le=MAX_OUTPUT_BYTES)] = 0
    # Only the start of each stream is kept, to be shown to readers.
    stdout: bytes = b""
    stderr: bytes = b""
    # If the program did not run to its end, this sentence says why.
    problem: str = ""

    @property
    def succeeded_with_output(self) -> bool:
        return self.exit_code == 0 and self.stdout_bytes > 0

    @property
    def stdout_is_cut(self) -> bool:
        return self.stdout_bytes > len(self.stdout)

    @property
    def stderr_may_be_cut(self) -> bool:
        """Whether `stderr` fills all the bytes that are kept of it. Its full size is not recorded."""
        return len(self.stderr) >= KEPT_OUTPUT_BYTES

    @property
    def reached_limit(self) -> bool:
        """Whether the program was stopped at its time limit or its output limit.

        The script `make_calls` starts `problem` with these words in both cases.
        """
        return self.problem.startswith("It was stopped")

    @property
    def could_not_run(self) -> bool:
        """Whether the program neither finished nor reached a limit. This site may be at fault for that."""
        return bool(self.problem) and not self.reached_limit

    def matches(self, other: "Answer") -> bool:
        """Returns whether both programs finished, with the same exit code and standard output."""
        if self.exit_code is None:
            return False
        return self.exit_code == other.exit_code and self.stdout_sha256 == other.stdout_sha256


class RecordedCall(msgspec.Struct, frozen=True, kw_only=True):
    """A call that a task's tests make, with the original's answer."""

    call: Call
    answer: Answer
    # These tests made the call, each named as `branch/test`. If pytest did not say which test was running,
    # the name is just `branch/`.
    tests: list[str]


class FreshCall(msgspec.Struct, frozen=True, kw_only=True):
    """A call that no test makes, with the original's answer. It is a near copy of a recorded call."""

    call: Call
    answer: Answer
    # This call is a near copy of the one at this position in `Recording.recorded`.
    recorded_position: int = msgspec.field(name="made_from")


class Recording(msgspec.Struct, frozen=True, kw_only=True):
    """One task's calls for replays. A call is kept only if the original repeated its answer to it."""

    recorded: list[RecordedCall]
    fresh: list[FreshCall]

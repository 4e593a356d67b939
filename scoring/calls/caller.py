"""Gives calls to a built program, in a container that has neither tests nor expected output."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from leaderboard.core.display import shortened
from leaderboard.core.names import one_line
from scoring.calls.in_container import make_calls
from scoring.calls.records import Answer, Call
from scoring.sandbox.container import Container
from scoring.sandbox.container_files import ContainerFiles, UnreadableFileError
from scoring.sandbox.engine import Engine
from scoring.sandbox.limits import SandboxLimits
from scoring.sandbox.watcher import Watcher

# ProgramBench keeps a build's executable here, in the image that it saves after the build.
BUILT_PROGRAM = "/opt/programbench-stashed-executable-do-not-modify"
_CALLS_FILE = "/var/tmp/calls.json"
_ANSWERS_FILE = "/var/tmp/answers.jsonl"
# An answer holds the start of stdout and of stderr, each a third larger in Base64, and little else.
_MAX_ANSWER_BYTES = 4 * make_calls.KEPT_OUTPUT_BYTES
_MAX_PROBLEM_MESSAGE_LENGTH = 200
_SHA256_LENGTH = 64
# A program can kill its own container. The remaining calls then get a new one. One list of calls gets at
# most this many containers.
_MAX_CONTAINERS = 4
# The script that makes the calls gets this much time on top of the calls' own limits.
_SPARE_SECONDS_PER_CALL = 1
_SPARE_SECONDS_TO_START = 60


@dataclass(frozen=True, kw_only=True)
class Caller:
    """Calls the program that was built in `built_image`. The calls never have the network."""

    built_image: str
    seconds_per_call: float
    engine: Engine
    limits: SandboxLimits
    watcher: Watcher
    scratch: Path

    def answers_to(self, calls: Sequence[Call]) -> list[Answer]:
        """Makes the calls one after another in a new container, and returns an answer for each.

        If a call ends the container, the later calls get another one, so that they do not fail with it.
        """
        answers: list[Answer] = []
        for _ in range(_MAX_CONTAINERS):
            if len(answers) < len(calls):
                answers += self._answers_from_one_container(calls[len(answers) :])
        not_made = Answer(problem="The call was not made, because too many earlier ones gave no answer.")
        return answers + [not_made] * (len(calls) - len(answers))

    def _answers_from_one_container(self, calls: Sequence[Call]) -> list[Answer]:
        """Returns the answers in order, up to the first call that got none.

        The list then ends with an Answer whose `problem` says so, and the later calls are left out.
        """
        container = Container(
            self.engine,
            self.built_image,
            limits=self.limits,
            watcher=self.watcher,
            variables={},
            network=False,
        )
        try:
            answers = self._make_calls(container, calls)
        finally:
            container.remove()
        if len(answers) < len(calls):
            answers.append(Answer(problem=f"It gave no answer. {container.end_reason}".strip()))
        return answers

    def _make_calls(self, container: Container, calls: Sequence[Call]) -> list[Answer]:
        """Runs the script that makes the calls, and returns the answers that it wrote down."""
        local_calls_file = self.scratch / "calls.json"
        local_calls_file.write_bytes(msgspec.json.encode(calls))
        files = ContainerFiles(container)
        files.copy_in(local_calls_file, _CALLS_FILE)
        script = Path(make_calls.__file__).read_text(encoding="utf-8")
        arguments = [BUILT_PROGRAM, _CALLS_FILE, _ANSWERS_FILE, str(self.seconds_per_call)]
        # A login shell gives the program the environment that it has under the tests.
        command = ["bash", "-lc", 'python3 -I -c "$@"', "bash", script, *arguments]
        # The script stops each call after `seconds_per_call`. This timeout lets every call take that long, so
        # that slow calls at the start cannot use up the time of the last ones.
        timeout = len(calls) * (self.seconds_per_call + _SPARE_SECONDS_PER_CALL) + _SPARE_SECONDS_TO_START
        container.run(command, timeout=timeout)

        answers: list[Answer] = []
        # The program can overwrite the file of answers. It cannot forge a match that way, because the
        # expected answers never enter the container.
        with suppress(UnreadableFileError, ValueError, RecursionError, msgspec.DecodeError):
            lines = files.read(_ANSWERS_FILE, max_bytes=_MAX_ANSWER_BYTES * len(calls)).splitlines()
            for line in lines[: len(calls)]:
                answers.append(_cut_to_limits(msgspec.json.decode(line, type=Answer)))
        return answers


def _cut_to_limits(answer: Answer) -> Answer:
    """Cuts the answer's fields to their limits, because the program under test may have forged the answer."""
    return msgspec.structs.replace(
        answer,
        stdout_sha256=one_line(answer.stdout_sha256)[:_SHA256_LENGTH],
        stdout=answer.stdout[: make_calls.KEPT_OUTPUT_BYTES],
        stderr=answer.stderr[: make_calls.KEPT_OUTPUT_BYTES],
        problem=shortened(one_line(answer.problem), _MAX_PROBLEM_MESSAGE_LENGTH),
    )

"""Records the calls that a task's tests make of the original program."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from leaderboard.core.names import one_line
from scoring.calls.in_container import stand_in
from scoring.calls.records import Answer, Call, RecordedCall
from scoring.sandbox.container import Container
from scoring.sandbox.container_files import ContainerFiles, UnreadableFileError
from scoring.sandbox.engine import EngineError

# The stand-in is a script that takes the original's place, passes each call on to it, and logs the call. The
# stand-in's `#!` line names Python by its full path, because a test may run it without a PATH.
_INSTALL_STAND_IN = f"""
set -e
env -0 >{stand_in.CONTAINER_VARIABLES}
install -m 666 /dev/null {stand_in.LOG}
python=$(python3 -c 'import sys; print(sys.executable)')
mv executable {stand_in.ORIGINAL}
printf '#!%s -IS\\n%s' "$python" "$1" >executable
chmod +x executable
"""
_INSTALL_TIMEOUT_SECONDS = 60
_MAX_OUTPUT_LENGTH_IN_ERROR = 300
# The stand-in checks the log's size when a call begins, but logs the call when it ends. So the log can
# outgrow the stand-in's limit.
_MAX_LOG_BYTES = 2 * stand_in.MAX_LOG_BYTES


class _LogEntry(msgspec.Struct):
    call: Call
    answer: Answer
    # pytest names the running test like "eval/tests/test_a.py::TestB::test_c[d] (call)".
    test: str


class Recorder:
    """Collects the calls in which the original succeeded and printed something."""

    def __init__(self) -> None:
        self._calls_by_digest: dict[str, RecordedCall] = {}

    @property
    def calls(self) -> list[RecordedCall]:
        """The distinct calls, in an order that does not depend on the order in which the tests ran."""
        return [self._calls_by_digest[digest] for digest in sorted(self._calls_by_digest)]

    @contextmanager
    def recording(self, container: Container, branch: str) -> Iterator[None]:
        """Puts the stand-in in the original's place while the branch's tests run."""
        script = Path(stand_in.__file__).read_text(encoding="utf-8")
        command = ["bash", "-lc", _INSTALL_STAND_IN, "bash", script]
        installation = container.run(command, timeout=_INSTALL_TIMEOUT_SECONDS)
        if installation.failed:
            # Carrying on would store a recording without these calls, and every later replay would reuse it.
            end_of_output = one_line(installation.output)[-_MAX_OUTPUT_LENGTH_IN_ERROR:]
            raise EngineError(f"The calls of the branch {branch} could not be recorded: {end_of_output}")
        yield
        with suppress(UnreadableFileError):
            log = ContainerFiles(container).read(str(stand_in.LOG), max_bytes=_MAX_LOG_BYTES)
            for line in log.splitlines():
                # A line is cut short if a test killed the stand-in while it wrote.
                with suppress(ValueError, msgspec.DecodeError):
                    self._add(msgspec.json.decode(line, type=_LogEntry), branch)

    def _add(self, entry: _LogEntry, branch: str) -> None:
        new_record = RecordedCall(call=entry.call, answer=entry.answer, tests=[])
        recorded = self._calls_by_digest.setdefault(entry.call.content_digest(), new_record)
        test = f"{branch}/{junit_name(entry.test)}"
        if test not in recorded.tests and entry.answer.matches(recorded.answer):
            recorded.tests.append(test)


def junit_name(current_test: str) -> str:
    """Returns the name that JUnit XML gives to the test in PYTEST_CURRENT_TEST, or "" if that is blank.

    For example, `tests/test_a.py::TestB::test_c[d] (call)` becomes `tests.test_a.TestB.test_c[d]`.
    """
    node_id, _, _phase = current_test.rpartition(" (")
    without_parameters, bracket, parameters = node_id.partition("[")
    file_path, *classes_and_function = without_parameters.split("::")
    module = file_path.removesuffix(".py").replace("/", ".")
    return ".".join([module, *classes_and_function]) + bracket + parameters

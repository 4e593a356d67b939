"""Reads a result's failure text and build errors from its stored files, on demand."""

import logging
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from leaderboard.core import simulation
from leaderboard.core.display import without_middle
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.outcomes import Status
from leaderboard.formats.evals import EvalErrorOutput, Failure, read_error_output
from leaderboard.models import Result, Run, Task, blobs
from leaderboard.queries.single_tests import TestOutcome

logger = logging.getLogger(__name__)

_NO_DETAILS = EvalErrorOutput(error="", branch_errors={}, failures={})
# One page of a result's tests may list a thousand, so each failure is cut to this many characters there.
_MAX_LISTED_MESSAGE_LENGTH = 500
_MAX_LISTED_TEXT_LENGTH = 2000


@dataclass(frozen=True)
class ListedFailure:
    """A failure shortened for a list of tests. `is_cut` says whether its message or text was too long.

    A message or a text that is too long keeps its start and its end.
    """

    message: str
    text: str
    is_cut: bool


@dataclass(frozen=True)
class ResultDetails:
    """The build errors and failure text in a result's files. A simulated run gets invented text instead."""

    # `stored` is the error output that was read from the result's stored files.
    stored: EvalErrorOutput
    simulated: bool = False
    # `environment` describes where the tests ran. It is None unless this site evaluated the result.
    environment: dict[str, Any] | None = None
    # `is_unreadable` says that the result has stored files, but that they cannot be read. It is then unknown
    # whether they hold any failure text.
    is_unreadable: bool = False

    def failure(self, test: TestOutcome) -> Failure | None:
        """Returns why the test did not pass, or None if it passed or the files do not say."""
        if test.status is Status.PASSED:
            return None
        if self.simulated and test.status in (Status.FAILURE, Status.ERROR):
            return Failure(
                message=simulation.failure_message(test.name), text=simulation.failure_traceback(test.name)
            )
        return self.stored.failures.get(test.name)

    def listed_failure(self, test: TestOutcome) -> ListedFailure | None:
        failure = self.failure(test)
        if failure is None:
            return None
        message = without_middle(failure.message, _MAX_LISTED_MESSAGE_LENGTH)
        text = without_middle(failure.text, _MAX_LISTED_TEXT_LENGTH)
        return ListedFailure(
            message=message, text=text, is_cut=message != failure.message or text != failure.text
        )

    def message_pattern(self, test: TestOutcome) -> str:
        """Returns the test's failure message with values such as numbers masked, or "" if it has none."""
        failure = self.failure(test)
        return failure.pattern if failure else ""

    @property
    def has_failure_text(self) -> bool:
        return self.simulated or bool(self.stored.failures)


def result_details(run: Run, task: Task) -> ResultDetails:
    """Returns the details of the run's result on the task. They are empty if it has no readable files."""
    # `packed` has the outcome of each test, which is large and is not needed here.
    result = Result.objects.filter(revision=run.revision_id, task=task).defer("packed").first()
    if result and run.simulated:
        build_error = simulation.BUILD_ERROR if result.error_code else ""
        return ResultDetails(
            stored=EvalErrorOutput(error=build_error, branch_errors={}, failures={}), simulated=True
        )
    if result is None or not result.eval_blob:
        return ResultDetails(stored=_NO_DETAILS)
    try:
        details = _read_stored_details(result.eval_blob, result.log_blob)
    except (FileNotFoundError, LeaderboardError) as error:
        # The scores do not depend on these files, so the page is still worth showing. An outage of the
        # storage is not caught, because the page would then be cached without its text.
        logger.warning("The stored files of %s on %s cannot be read: %s", run.id, task.id, error)
        return ResultDetails(stored=_NO_DETAILS, environment=result.environment, is_unreadable=True)
    return ResultDetails(stored=details, environment=result.environment)


# Blobs never change, so caching is safe. The cache saves parsing the files again for each page of a
# result's tests. It is small because a log can be large.
@lru_cache(maxsize=2)
def _read_stored_details(eval_blob: str, log_blob: str) -> EvalErrorOutput:
    eval_file = blobs.read(eval_blob)
    log_file = blobs.read(log_blob) if log_blob else None
    return read_error_output(eval_file, log_file)

"""Failure text and build errors, read from the stored files when someone looks."""

import logging
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from zstandard import ZstdError

from leaderboard.core import simulation
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.outcomes import Status
from leaderboard.formats.evals import Details, Failure, read_details
from leaderboard.models import Result, Run, Task, blobs
from leaderboard.queries.outcomes import TestOutcome

logger = logging.getLogger(__name__)

_NOTHING = Details("", {}, {})


@dataclass(frozen=True)
class ResultDetails:
    stored: Details
    simulated: bool
    environment: dict[str, Any] | None = None

    def failure(self, test: TestOutcome) -> Failure | None:
        if self.simulated and test.status in (Status.FAILURE, Status.ERROR):
            return Failure(*simulation.failure_text(test.name))
        return None if test.status is Status.PASSED else self.stored.failures.get(test.name)

    @property
    def has_failure_text(self) -> bool:
        return self.simulated or bool(self.stored.failures)


def result_details(run: Run, task: Task) -> ResultDetails:
    result = Result.objects.filter(revision=run.revision_id, task=task).defer("packed").first()
    if result and run.simulated:
        return ResultDetails(Details(simulation.BUILD_ERROR if result.error_code else "", {}, {}), True)
    if result is None or not result.eval_blob:
        return ResultDetails(_NOTHING, False)
    try:
        return ResultDetails(_read(result.eval_blob, result.log_blob), False, result.environment)
    except (FileNotFoundError, ZstdError, LeaderboardError) as error:
        # The scores do not depend on these files, so the page is still worth showing. An outage is not
        # caught, since the page without its text would be kept.
        logger.warning("The stored files of %s on %s cannot be read: %s", run.id, task.id, error)
        return ResultDetails(_NOTHING, False, result.environment)


# Blobs never change. Two are enough for paging through a result, and a log can be large.
@lru_cache(maxsize=2)
def _read(eval_blob: str, log_blob: str) -> Details:
    return read_details(blobs.read(eval_blob), blobs.read(log_blob) if log_blob else None)

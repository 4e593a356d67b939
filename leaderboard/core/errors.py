"""Defines the errors that users are told about. Any other exception is a bug."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from leaderboard.core.problems import Code, Problem

# A ProblemCollector stops the work and raises its error once it has this many problems.
MAX_PROBLEMS = 100
HOW_TO_REPAIR = "To repair a file, import the same files again."
# The message of a SiteFaultError may name the site's hosts and settings, so a team reads this in its place.
SITE_FAULT_FOR_TEAMS = "The site failed, not your input. Try again, or tell an admin."


class LeaderboardError(Exception):
    """One or more problems that the user can mend.

    Each problem that is passed as a plain string becomes a Problem with the given `code` and `field`.
    """

    def __init__(self, *problems: str | Problem, code: Code = Code.OTHER, field: str = "") -> None:
        self.problems = [
            problem if isinstance(problem, Problem) else Problem(problem, code=code, field=field)
            for problem in problems
        ]
        super().__init__("\n".join(self.messages))

    @property
    def messages(self) -> list[str]:
        """Returns each problem's text for commands and the API, where advice names command-line flags."""
        return [str(problem) for problem in self.problems]

    @property
    def code(self) -> Code:
        """Returns the code of the first problem."""
        return self.problems[0].code


class NotAllowedError(LeaderboardError):
    """The user may not do this, however long they wait."""


class QuotaError(LeaderboardError):
    """A quota is used up. The user may try again after `wait_seconds`, which is None if waiting is no use."""

    def __init__(self, message: str, *, wait_seconds: int | None = None) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(self.wait_seconds)} if self.wait_seconds else {}


class SiteFaultError(LeaderboardError):
    """The fault is the site's and not the input's, so a job that fails with it uses up no quota."""


class RetryableError(SiteFaultError):
    """The fault is the site's and may go away, so a job is tried again before it fails."""


class StorageError(RetryableError):
    """The disk or S3 failed."""


class LostFileError(FileNotFoundError):
    """A stored file is missing, or does not match its hash. Callers treat both faults as a missing file."""

    def __init__(self, fault: Literal["missing", "damaged"]) -> None:
        super().__init__(f"A stored file is {fault}.")
        self.fault = fault


def as_storage_error(error: BaseException | None, summary: str) -> StorageError | None:
    """Returns the error as a StorageError, or None if storage is not at fault.

    `summary` says what failed, and the new error's message starts with it. Jobs, commands, pages and the API
    all use this function to recognise a storage fault. S3's failures are OSErrors too.
    """
    if not isinstance(error, OSError) or error.errno is None:
        return None
    # A retry would not bring back a missing file, and connection errors and timeouts are the network's fault.
    if isinstance(error, FileNotFoundError | ConnectionError | TimeoutError):
        return None
    disk_is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    code = Code.DISK_FULL if disk_is_full else Code.STORAGE_FAILED
    return StorageError(f"{summary}: {error.strerror}.", code=code)


@contextmanager
def reporting_storage_faults(summary: str) -> Iterator[None]:
    """Turns a fault of the disk or of S3 in the block into a StorageError that starts with `summary`."""
    try:
        yield
    except LostFileError as error:
        raise SiteFaultError(f"{error} The command check_files names it. {HOW_TO_REPAIR}") from error
    except OSError as error:
        storage_error = as_storage_error(error, summary)
        if storage_error is None:
            raise
        raise storage_error from error


class ProblemCollector:
    """Collects the problems of many errors, so that one report can list them all."""

    def __init__(self) -> None:
        self._problems: list[Problem] = []

    def __len__(self) -> int:
        return len(self._problems)

    def add(self, message: str) -> None:
        self._problems.append(Problem(message))

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Catches a LeaderboardError from the block and keeps its problems, until there are MAX_PROBLEMS."""
        try:
            yield
        except RetryableError:
            # The input is not at fault, and merging this error with others would stop the job's retry.
            raise
        except LeaderboardError as error:
            self._problems += error.problems
        if len(self._problems) >= MAX_PROBLEMS:
            raise LeaderboardError(*self._problems[:MAX_PROBLEMS], f"Stopped after {MAX_PROBLEMS} problems.")

    def raise_any(self) -> None:
        """Raises one error with all of the collected problems, if there are any."""
        if self._problems:
            raise LeaderboardError(*self._problems)

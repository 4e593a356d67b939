"""The errors that users are told about. Any other exception is a bug."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from leaderboard.core.problems import Code, Problem

MAX_PROBLEMS = 100


class LeaderboardError(Exception):
    """One or more problems that the user can mend. `code` and `field` apply to those given as text."""

    def __init__(self, *problems: str | Problem, code: Code = Code.OTHER, field: str = "") -> None:
        self.problems = [
            problem if isinstance(problem, Problem) else Problem(problem, code=code, field=field)
            for problem in problems
        ]
        super().__init__("\n".join(self.messages))

    @property
    def messages(self) -> list[str]:
        """The problems as commands and the API word them."""
        return [str(problem) for problem in self.problems]

    @property
    def code(self) -> Code:
        """The code of the first problem."""
        return self.problems[0].code


class RetryableError(LeaderboardError):
    """The fault is the site's and may go away, so a job is tried again before it fails."""


class StorageError(RetryableError):
    """The disk or S3 failed."""


def as_storage_error(error: BaseException | None, summary: str) -> StorageError | None:
    """Returns the error as a StorageError that starts with the summary, or None if storage is not at fault.

    Jobs, commands, pages and the API all decide by this rule. S3's failures arrive here as OSErrors too.
    """
    if not isinstance(error, OSError) or error.errno is None:
        return None
    # Waiting does not bring back a missing file, and the other two come from the network.
    if isinstance(error, FileNotFoundError | ConnectionError | TimeoutError):
        return None
    disk_is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    code = Code.DISK_FULL if disk_is_full else Code.STORAGE_FAILED
    return StorageError(f"{summary}: {error.strerror}.", code=code)


@contextmanager
def reporting_storage_faults(summary: str) -> Iterator[None]:
    """Raises a fault of the disk or of S3 as a StorageError that starts with the summary."""
    try:
        yield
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
        """Keeps the problems of a LeaderboardError from the block, and goes on."""
        try:
            yield
        except RetryableError:
            # It is no problem of the input, and merging it into one would lose its retry.
            raise
        except LeaderboardError as error:
            self._problems += error.problems
        if len(self._problems) >= MAX_PROBLEMS:
            raise LeaderboardError(*self._problems[:MAX_PROBLEMS], f"Stopped after {MAX_PROBLEMS} problems.")

    def raise_any(self) -> None:
        if self._problems:
            raise LeaderboardError(*self._problems)

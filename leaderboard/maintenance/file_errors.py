"""Turns a failure to read or write a path that an admin gave into a readable error."""

from collections.abc import Iterator
from contextlib import contextmanager

from leaderboard.core.errors import LeaderboardError, reporting_storage_faults


@contextmanager
def reporting_file_errors(summary: str) -> Iterator[None]:
    """Re-raises any OSError from the block as a LeaderboardError whose message starts with `summary`.

    A fault such as a full disk becomes a StorageError. Any other OSError gets a message too, and no
    traceback, because the admin may simply have named a folder that does not exist.
    """
    try:
        with reporting_storage_faults(summary):
            yield
    except OSError as error:
        raise LeaderboardError(f"{summary}: {error.strerror or error}.") from None

"""Words the failure to read or write a file that an admin has named."""

from collections.abc import Iterator
from contextlib import contextmanager

from leaderboard.core.errors import LeaderboardError, reporting_storage_faults


@contextmanager
def reporting_file_errors(summary: str) -> Iterator[None]:
    """Raises any OSError from the block as an error for the admin that starts with the summary.

    A fault of storage becomes a StorageError, as everywhere. Any other OSError is no bug here either,
    because the admin may have named a folder that does not exist.
    """
    try:
        with reporting_storage_faults(summary):
            yield
    except OSError as error:
        raise LeaderboardError(f"{summary}: {error.strerror or error}.") from None

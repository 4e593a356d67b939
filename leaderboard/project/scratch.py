"""Makes temporary folders under LEADERBOARD_HOME, because the system's /tmp is often small or in memory."""

import fcntl
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

# A temporary file that has not changed for this long counts as abandoned, since none takes a day to write.
_ABANDONED_AFTER_SECONDS = 24 * 3600


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yields an empty folder, which is deleted when the block ends."""
    with TemporaryDirectory(dir=settings.LEADERBOARD_HOME / "tmp") as folder, _locked(Path(folder)):
        yield Path(folder)


def clear_old_scratch() -> None:
    """Removes the files and folders that killed processes left behind."""
    clear_old_files((settings.LEADERBOARD_HOME / "tmp").iterdir())


def clear_old_files(paths: Iterable[Path]) -> None:
    """Removes each path that has not changed for a day, except for a scratch folder that is in use."""
    cutoff = time.time() - _ABANDONED_AFTER_SECONDS
    for path in paths:
        # An OSError is expected if the path is a folder in use, which `scratch_folder` has locked, or if
        # another worker is removing the same path.
        with suppress(OSError):
            if path.stat().st_mtime >= cutoff:
                continue
            if path.is_dir():
                with _locked(path):
                    shutil.rmtree(path)
            else:
                path.unlink()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Locks the folder, or raises if it is locked already. The lock ends if this process is killed."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)

"""Makes temporary folders in the home folder, because the system's /tmp is often small or in memory."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

# No import takes a day, so nothing that old is still in use.
_ABANDONED_AFTER_SECONDS = 24 * 3600


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yields an empty folder, which is deleted when the block ends."""
    with TemporaryDirectory(dir=settings.LEADERBOARD_HOME / "tmp") as folder:
        yield Path(folder)


def clear_old_scratch() -> None:
    """Removes the files and folders that killed processes left behind."""
    cutoff = time.time() - _ABANDONED_AFTER_SECONDS
    for path in (settings.LEADERBOARD_HOME / "tmp").iterdir():
        # Another worker may be removing the same path.
        with suppress(OSError):
            if path.stat().st_mtime >= cutoff:
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()

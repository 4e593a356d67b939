"""Checks a test branch's archive, so that a fault in it is not counted against the solution."""

import gzip
import posixpath
import tarfile
import zlib
from pathlib import Path

from leaderboard.core.errors import LeaderboardError


def check_branch_archive(archive: Path) -> None:
    """Raises if the archive is damaged, or lacks the script that runs its tests."""
    try:
        with tarfile.open(archive, "r:gz") as tar:
            member_names = {posixpath.normpath(name) for name in tar.getnames()}
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError):
        raise LeaderboardError(
            f"The test archive {archive.name} is damaged. Load or download it again."
        ) from None
    if "eval/run.sh" not in member_names:
        raise LeaderboardError(
            f"The test archive {archive.name} has no eval/run.sh. Mend it, and load it again."
        )

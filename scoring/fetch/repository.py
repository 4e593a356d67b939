"""Fetches the repository that a registry entry's pointer.yaml names."""

import re

from django.conf import settings

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.bundle import Bundle, Progress, unpack
from leaderboard.formats.manifest import Manifest
from scoring.fetch.download import download
from scoring.fetch.sources import without_wrapper_folders

_COMMIT_HASH = re.compile("[0-9a-f]{7,64}")


def add_repository_files(bundle: Bundle, manifest: Manifest, progress: Progress) -> None:
    """Adds the repository's files, as they were at the manifest's commit, to the bundle."""
    if not _COMMIT_HASH.fullmatch(manifest.source_commit):
        raise LeaderboardError("Its pointer.yaml names no commit, so there is nothing fixed to fetch.")
    repository_url = manifest.source_url.rstrip("/").removesuffix(".git")
    archive = bundle.scratch / "repository.tar.gz"
    download(
        f"{repository_url}/archive/{manifest.source_commit}.tar.gz",
        archive,
        allowed_origins=settings.LEADERBOARD_FETCH_ORIGINS,
        max_bytes=bundle.limits.upload_bytes,
        raise_if_cancelled=lambda: progress("Fetching", 0, None),
    )
    unpacked = unpack(archive, "Its repository", bundle.scratch, bundle.limits, progress)
    repository = without_wrapper_folders(unpacked)
    archive.unlink()
    for name, blob in repository.files.items():
        # The registry entry's files state the run's scores, so no file of the repository may replace one.
        bundle.files.setdefault(name, blob)

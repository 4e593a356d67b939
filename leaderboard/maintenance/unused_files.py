"""Deletes what killed processes left in storage: half-written files, and files that no row refers to."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from cachetools import TTLCache, cached
from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone

from leaderboard.actions.stored_files import digests_in_use
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LostFileError
from leaderboard.formats.backup import is_storage_name
from leaderboard.maintenance.file_check import waiting_upload_names
from leaderboard.models import blobs
from leaderboard.project.scratch import clear_old_files, clear_old_scratch
from leaderboard.project.storage import PARTIAL_SUFFIX

logger = logging.getLogger(__name__)

# Only files older than this are deleted. A file is stored shortly before the row that refers to it, so a new
# file can look unused although it is about to be needed.
_MIN_AGE = timedelta(days=1)
_SECONDS_BETWEEN_COLLECTIONS = 24 * 3600


@cached(TTLCache(maxsize=1, ttl=_SECONDS_BETWEEN_COLLECTIONS))
def collect_if_due() -> None:
    """Deletes unused files when a worker starts, and then once a day.

    Workers call this every few seconds. For a day after each collection, `@cached` makes a call do nothing.
    """
    clear_old_scratch()
    # The spool folder holds Celery's messages as files. A killed process may have left one half written.
    clear_old_files((settings.LEADERBOARD_HOME / "spool").glob(f"*{PARTIAL_SUFFIX}"))
    try:
        collect_unused_files()
    except OSError as error:
        logger.warning("Unused files could not be collected: %s", error)


def collect_unused_files() -> int:
    """Deletes the stored files that are unused and over a day old, and returns how many there were."""
    unused_names = set(_names_in_storage()) - _names_in_use()
    old_names = {name for name in unused_names if _is_old(name)}
    if not old_names:
        return 0
    # The names in use are read again under the write lock, because an import may just have begun to use one.
    with write_transaction():
        old_names -= _names_in_use()
        for name in old_names:
            default_storage.delete(name)
    return len(old_names)


def _names_in_use() -> set[str]:
    try:
        blob_names = {blobs.storage_name(digest) for digest in digests_in_use()}
    except LostFileError:
        # A file list is missing or damaged, so nobody knows which blobs it names. Every blob therefore counts
        # as in use until that list is repaired.
        blob_names = {name for name in _names_in_storage() if name.endswith(".zst")}
    return blob_names | waiting_upload_names()


def _names_in_storage() -> Iterator[str]:
    """Yields the names of the files that the site may have made. No other file may ever be deleted."""
    blob_folders, _ = _subfolders_and_files("blobs")
    for folder in ["uploads", *(f"blobs/{name}" for name in blob_folders)]:
        _, file_names = _subfolders_and_files(folder)
        for file_name in file_names:
            name = f"{folder}/{file_name}"
            if is_storage_name(name) or name.endswith(PARTIAL_SUFFIX):
                yield name


def _subfolders_and_files(folder: str) -> tuple[list[str], list[str]]:
    """Returns the names of a storage folder's subfolders and files. A missing folder counts as empty."""
    try:
        return default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []


def _is_old(name: str) -> bool:
    # The file may have been renamed or deleted since it was listed.
    with suppress(FileNotFoundError):
        return default_storage.get_modified_time(name) < timezone.now() - _MIN_AGE
    return False

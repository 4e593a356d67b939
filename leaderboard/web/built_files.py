"""Builds each large download once, keeps it on disk until the data changes, and streams it from there.

A file is written whole within the view's `consistent_read()` block, before any of it is sent. So it shows the
data at one moment, and a client that downloads slowly holds neither memory nor a database transaction.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings
from django.http import HttpRequest

from leaderboard.project.gateway.turns import Work
from leaderboard.project.scratch import scratch_folder
from leaderboard.queries.caching import cache_stamp, one_at_a_time
from leaderboard.web.draft_responses import named_draft_ids
from leaderboard.web.turns import take_turn

# A function of this type writes a download's content to the open file that it is given.
DownloadWriter = Callable[[IO[bytes]], object]

_FILE_NAME_PREFIX = "download-"
_HASH_LENGTH_IN_FILE_NAME = 32


def open_or_build_download(request: HttpRequest, key: str, write: DownloadWriter) -> IO[bytes]:
    """Returns the download that `key` names as an open file, and calls `write` to build it if needed.

    The file is reused until the site's data changes, so it must depend only on that data and on `key`.
    """
    if named_draft_ids(request):
        return _build_temporary(request, write)
    # A file's name starts with a hash of the code and data versions, so that stale files can be removed.
    current_prefix = f"{_FILE_NAME_PREFIX}{_hashed(cache_stamp())}-"
    path = _downloads_folder() / f"{current_prefix}{_hashed(key)}"
    file = _open_if_present(path)
    if file:
        return file
    take_turn(request, Work.DOWNLOAD, cache_key=path.name)
    with one_at_a_time(path.name):
        _remove_downloads_except(current_prefix)
        return _open_if_present(path) or _build(path, write)


def _build_temporary(request: HttpRequest, write: DownloadWriter) -> IO[bytes]:
    """Builds a draft's download in a file that is deleted when it is closed.

    It is not kept for reuse, because a draft can change without a new data version.
    """
    take_turn(request, Work.DOWNLOAD)
    file = TemporaryFile(dir=_downloads_folder())  # noqa: SIM115
    write(file)
    file.seek(0)
    return file


def _open_if_present(path: Path) -> IO[bytes] | None:
    try:
        return path.open("rb")
    except FileNotFoundError:
        return None


def _build(path: Path, write: DownloadWriter) -> IO[bytes]:
    with scratch_folder() as scratch:
        partial_path = scratch / path.name
        with partial_path.open("wb") as partial_file:
            write(partial_file)
        # The file is opened before it is moved into place, because a process that sees newer data may remove
        # it at any moment.
        file = partial_path.open("rb")
        partial_path.replace(path)
        return file


def _remove_downloads_except(current_prefix: str) -> None:
    for path in _downloads_folder().glob(f"{_FILE_NAME_PREFIX}*"):
        if not path.name.startswith(current_prefix):
            path.unlink(missing_ok=True)


def _downloads_folder() -> Path:
    return Path(settings.FILE_UPLOAD_TEMP_DIR)


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_HASH_LENGTH_IN_FILE_NAME]

"""A file as it came over HTTP, in storage until a worker has taken it apart."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from leaderboard.core.errors import LeaderboardError, reporting_storage_faults
from leaderboard.core.names import one_line
from leaderboard.project.scratch import scratch_folder


def put(file: "UploadedFile[bytes]") -> tuple[str, str]:
    """Returns its name for people, and its name in storage."""
    name = one_line(file.name or "")[:255] or "upload"
    settings.LEADERBOARD_LIMITS.check_upload(name, file.size or 0)
    with reporting_storage_faults(f"{name} could not be stored"):
        return name, default_storage.save(f"uploads/{uuid4().hex}", file)


@contextmanager
def local_copy(stored_as: str, name: str) -> Iterator[Path]:
    if not stored_as or not default_storage.exists(stored_as):
        raise LeaderboardError(
            f"{name} is not in the worker's storage. Upload it again, and if that fails too, "
            "give every host the same LEADERBOARD_S3_BUCKET."
        )
    try:
        path = Path(default_storage.path(stored_as))
    except NotImplementedError:
        with scratch_folder() as scratch:
            with default_storage.open(stored_as) as source, (scratch / "upload").open("wb") as target:
                shutil.copyfileobj(source, target)
            yield scratch / "upload"
    else:
        yield path


def drop(stored_as: str) -> None:
    if stored_as:
        transaction.on_commit(lambda: default_storage.delete(stored_as), robust=True)

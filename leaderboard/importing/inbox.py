"""Keeps an uploaded file in storage, unchanged, until a worker has unpacked it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from leaderboard.core.errors import SiteFaultError, reporting_storage_faults
from leaderboard.core.names import one_line
from leaderboard.models.uploads import MAX_UPLOAD_NAME_LENGTH
from leaderboard.project.scratch import scratch_folder


def put(file: "UploadedFile[bytes]") -> tuple[str, str]:
    """Stores the file. Returns the name to show for it, and its name in storage."""
    name = one_line(file.name or "")[:MAX_UPLOAD_NAME_LENGTH] or "upload"
    settings.LEADERBOARD_LIMITS.check_upload(name, file.size or 0)
    with reporting_storage_faults(f"{name} could not be stored"):
        stored_as = default_storage.save(f"uploads/{uuid4().hex}", file)
    return name, stored_as


@contextmanager
def put_and_drop_on_error(file: "UploadedFile[bytes]") -> Iterator[tuple[str, str]]:
    """Stores the file, and yields the same two names as `put`.

    The caller may refuse the upload by raising an error in the `with` block. The file is then deleted.
    """
    name, stored_as = put(file)
    try:
        yield name, stored_as
    except Exception:
        drop(stored_as)
        raise


def size_of(stored_as: str) -> int:
    with reporting_storage_faults("The file could not be stored"):
        return default_storage.size(stored_as)


@contextmanager
def local_copy(stored_as: str, name: str) -> Iterator[Path]:
    """Yields a path from which the stored file can be read. A file in S3 is downloaded first."""
    if not stored_as or not default_storage.exists(stored_as):
        raise SiteFaultError(
            f"{name} is not in the worker's storage. Upload it again, and if that fails too, "
            "give every host the same LEADERBOARD_S3_BUCKET."
        )
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(stored_as))
        return
    with scratch_folder() as scratch:
        path = scratch / "upload"
        with default_storage.open(stored_as) as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)
        yield path


def drop(stored_as: str) -> None:
    """Deletes the stored file, once the transaction commits."""
    if stored_as:
        transaction.on_commit(lambda: default_storage.delete(stored_as), robust=True)

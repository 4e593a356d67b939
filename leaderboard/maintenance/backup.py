"""Writes one consistent archive of the database and its stored files, while the site runs."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

import msgspec
from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats import backup
from leaderboard.formats.bundle import Progress, no_progress
from leaderboard.maintenance.file_errors import reporting_file_errors
from leaderboard.models import FileReference, Revision, blobs
from leaderboard.models.consistent_reads import consistent_read

# Logins, records of sent forms and workers mean nothing to a restored site, so the backup omits their rows.
_MODELS_BACKED_UP_EMPTY = {"sessions.Session", "leaderboard.SpentForm", "leaderboard.Worker"}


def write_backup(target: Path, progress: Progress = no_progress) -> None:
    """Writes the backup to a new file, which appears whole or not at all. Only its owner can read it."""
    if target.exists():
        raise LeaderboardError(f"{target} already exists. Name a new file.")
    with reporting_file_errors(f"{target} could not be written"), _private_atomic_file(target) as file:
        try:
            _write_archive(file, progress)
        except FileNotFoundError as error:
            raise LeaderboardError(
                f"A stored file is missing: {error.filename or error}. "
                "If something was just deleted, back up again."
            ) from None


@contextmanager
def _private_atomic_file(target: Path) -> Iterator[IO[bytes]]:
    """Yields a file that only its owner can read. It gets the target's name if the block succeeds."""
    with NamedTemporaryFile(dir=target.parent, suffix=".partial", delete=False) as file:
        partial_path = Path(file.name)
        try:
            yield file
            file.flush()
            partial_path.rename(target)
        finally:
            partial_path.unlink(missing_ok=True)


def _write_archive(file: IO[bytes], progress: Progress) -> None:
    with zipfile.ZipFile(file, "w", compression=zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with consistent_read():
            _write_index(archive)
            _write_tables(archive, progress)
            storage_names = sorted(_blob_storage_names() | _upload_storage_names())
        # A stored file never changes, so the files can be copied after the consistent read has ended.
        _write_files(archive, storage_names, progress)


def _write_index(archive: zipfile.ZipFile) -> None:
    """Writes the file that gives the backup's format, its time and each app's newest migration."""
    newest_migrations = MigrationLoader(connection).graph.leaf_nodes()
    index = backup.Index(format=backup.FORMAT_VERSION, created=timezone.now(), migrations=newest_migrations)
    archive.writestr(backup.INDEX_FILE, msgspec.json.encode(index))


def _write_tables(archive: zipfile.ZipFile, progress: Progress) -> None:
    models = apps.get_models(include_auto_created=True)
    for done, model in enumerate(models, start=1):
        _write_table(archive, model)
        progress("Saving tables", done, len(models))


def _write_table(archive: zipfile.ZipFile, model: type[Model]) -> None:
    columns = [field.attname for field in model._meta.concrete_fields]
    with archive.open(backup.table_file(model._meta.db_table), "w", force_zip64=True) as member:
        member.write(msgspec.json.encode(columns) + b"\n")
        if model._meta.label not in _MODELS_BACKED_UP_EMPTY:
            rows = model._base_manager.values_list(*columns).iterator()
            member.writelines(msgspec.json.encode(row) + b"\n" for row in rows)


def _blob_storage_names() -> set[str]:
    """Returns the names in storage of the file lists that rows refer to, and of the files on those lists."""
    file_list_digests: set[str] = set()
    for model in (Revision, FileReference):
        file_list_digests.update(model.objects.exclude(files_blob="").values_list("files_blob", flat=True))

    digests = set(file_list_digests)
    for file_list_digest in file_list_digests:
        digests.update(blob.digest for blob in blobs.files_in(file_list_digest).values())
    return {blobs.storage_name(digest) for digest in digests}


def _upload_storage_names() -> set[str]:
    """Returns the names in storage of the uploaded files that wait for a worker."""
    storage_names: set[str] = set()
    for model in apps.get_models():
        # The models are found by their `stored_as` column, because this app may not import `scoring`.
        if hasattr(model, "stored_as"):
            storage_names.update(model._base_manager.values_list("stored_as", flat=True))
    return storage_names - {""}


def _write_files(archive: zipfile.ZipFile, storage_names: list[str], progress: Progress) -> None:
    for done, storage_name in enumerate(storage_names, start=1):
        # Passing a ZipInfo turns compression off for this member, because blobs are compressed already.
        member_info = zipfile.ZipInfo(backup.FILES_FOLDER + storage_name)
        with (
            default_storage.open(storage_name) as stored_file,
            archive.open(member_info, "w", force_zip64=True) as member,
        ):
            shutil.copyfileobj(stored_file, member)
        progress("Saving files", done, len(storage_names))

"""Writes one consistent archive of the database and its stored files, while the site runs."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

import msgspec
from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats import backup
from leaderboard.formats.blobs import read_checked_blob
from leaderboard.formats.bundle import Progress, no_progress
from leaderboard.maintenance.file_check import NeededFile, needed_files, visit_files
from leaderboard.maintenance.file_errors import reporting_file_errors
from leaderboard.models import blobs
from leaderboard.models.consistent_reads import consistent_read
from leaderboard.project.scratch import clear_old_files
from leaderboard.project.storage import PARTIAL_SUFFIX

# The backup omits the rows of these models, which mean nothing to a restored site: who is logged in, which
# forms were just submitted (a guard against double clicks), and which workers are running.
_MODELS_BACKED_UP_EMPTY = {"sessions.Session", "leaderboard.SpentForm", "leaderboard.Worker"}
# A backup that was killed leaves a file with this prefix. A later backup to the same folder removes it.
_PARTIAL_PREFIX = "leaderboard-backup-"


def write_backup(target: Path, progress: Progress = no_progress) -> list[str]:
    """Writes the backup to a new file, which appears whole or not at all. Only its owner can read it.

    Stored files that are missing or damaged are left out, and the returned list has a sentence about each.
    """
    if target.exists():
        raise LeaderboardError(f"{target} already exists. Name a new file.")
    with reporting_file_errors(f"{target} could not be written"), _private_atomic_file(target) as file:
        clear_old_files(target.parent.glob(f"{_PARTIAL_PREFIX}*{PARTIAL_SUFFIX}"))
        return _write_archive(file, progress)


@contextmanager
def _private_atomic_file(target: Path) -> Iterator[IO[bytes]]:
    """Yields a file that only its owner can read. It gets the target's name if the block succeeds."""
    with NamedTemporaryFile(
        dir=target.parent, prefix=_PARTIAL_PREFIX, suffix=PARTIAL_SUFFIX, delete=False
    ) as file:
        partial_path = Path(file.name)
        try:
            yield file
            file.flush()
            partial_path.rename(target)
        finally:
            partial_path.unlink(missing_ok=True)


def _write_archive(file: IO[bytes], progress: Progress) -> list[str]:
    with zipfile.ZipFile(file, "w", compression=zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with consistent_read():
            _write_index(archive)
            _write_tables(archive, progress)
            files = needed_files()
        # A stored file never changes, so the files can be copied after the consistent read has ended.
        return visit_files(
            files, partial(_write_file, archive), stage="Saving files", progress=progress
        ).losses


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


def _write_file(archive: zipfile.ZipFile, file: NeededFile) -> None:
    with blobs.open_stored(file.storage_name) as stored_file:
        # A member cannot be taken out of a zip, so the file is checked before any of it is written.
        if file.digest:
            for _chunk in read_checked_blob(stored_file, file.digest):
                pass
            stored_file.seek(0)
        # Passing a ZipInfo turns compression off for this member, because blobs are compressed already.
        member_info = zipfile.ZipInfo(backup.FILES_FOLDER + file.storage_name)
        with archive.open(member_info, "w", force_zip64=True) as member:
            shutil.copyfileobj(stored_file, member)

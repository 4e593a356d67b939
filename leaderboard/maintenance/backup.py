"""Writing one consistent archive of the database and its files, while the site runs."""

import shutil
import zipfile
from pathlib import Path
from tempfile import NamedTemporaryFile

import msgspec
from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats import backup
from leaderboard.formats.bundle import Progress, no_progress
from leaderboard.models import FileReference, Revision, blobs
from leaderboard.models.snapshot import snapshot

# Logins and workers belong to the site that has them.
_LEFT_OUT = {"sessions.Session", "leaderboard.Worker"}


def write_backup(target: Path, progress: Progress = no_progress) -> None:
    """It appears whole or not at all, and only its owner can read it."""
    if target.exists():
        raise LeaderboardError(f"{target} already exists. Name a new file.")
    try:
        with NamedTemporaryFile(dir=target.parent, suffix=".partial", delete=False) as file:
            try:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                    with snapshot():
                        _write_tables(archive, progress)
                        names = _needed_files()
                    _write_files(archive, names, progress)
                file.flush()
                Path(file.name).rename(target)
            finally:
                Path(file.name).unlink(missing_ok=True)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and target.parent.is_dir():
            raise LeaderboardError(
                f"A stored file is missing: {error.filename or error}. "
                "If something was just deleted, back up again."
            ) from None
        raise LeaderboardError(f"{target} could not be written: {error.strerror}.") from None


def _write_tables(archive: zipfile.ZipFile, progress: Progress) -> None:
    index = backup.Index(backup.FORMAT, timezone.now(), MigrationLoader(connection).graph.leaf_nodes())
    archive.writestr(backup.INDEX, msgspec.json.encode(index))
    models = apps.get_models(include_auto_created=True)
    for done, model in enumerate(models, 1):
        columns = [field.attname for field in model._meta.concrete_fields]
        rows = () if model._meta.label in _LEFT_OUT else model._base_manager.values_list(*columns).iterator()
        with archive.open(backup.table_file(model._meta.db_table), "w", force_zip64=True) as member:
            member.write(msgspec.json.encode(columns) + b"\n")
            member.writelines(msgspec.json.encode(row) + b"\n" for row in rows)
        progress("Saving tables", done, len(models))


def _needed_files() -> list[str]:
    listings = {
        listing
        for model in (Revision, FileReference)
        for listing in model.objects.values_list("files_blob", flat=True)
    }
    digests = {
        digest
        for each in listings - {""}
        for digest in (each, *(b.digest for b in blobs.files_in(each).values()))
    }
    # Whatever waits for a worker names its file in a column of this name.
    waiting = [model for model in apps.get_models() if hasattr(model, "stored_as")]
    received = {name for model in waiting for name in model._base_manager.values_list("stored_as", flat=True)}
    return sorted({*map(blobs.storage_name, digests), *received} - {""})


def _write_files(archive: zipfile.ZipFile, names: list[str], progress: Progress) -> None:
    for done, name in enumerate(names, 1):
        # A bare ZipInfo is stored as it is: blobs are compressed already.
        member = zipfile.ZipInfo(backup.FILES + name)
        with default_storage.open(name) as source, archive.open(member, "w", force_zip64=True) as target:
            shutil.copyfileobj(source, target)
        progress("Saving files", done, len(names))

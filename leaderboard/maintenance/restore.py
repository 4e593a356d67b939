"""Reads a backup into an empty site. It creates the backup's tables, fills them, then migrates them."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

import msgspec
from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.core.display import shortened
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats import backup
from leaderboard.formats.archives import DAMAGED_ARCHIVE_ERRORS
from leaderboard.formats.bundle import Progress, no_progress
from leaderboard.maintenance.file_errors import reporting_file_errors
from leaderboard.maintenance.setup import bring_site_up_to_date
from leaderboard.models import SiteState

_ROWS_PER_INSERT = 500
# An error from the database or the JSON decoder can quote a whole row, so only its start is shown.
_MAX_CAUSE_LENGTH = 200
_DAMAGED_BACKUP_ERRORS = (
    *DAMAGED_ARCHIVE_ERRORS,
    # zipfile raises KeyError for a member that is missing.
    KeyError,
    msgspec.DecodeError,
    FieldDoesNotExist,
    ValidationError,
    IntegrityError,
)


def restore(source: Path, progress: Progress = no_progress) -> None:
    """Restores the backup. If it cannot be read, no row is stored, and the restore can be run again."""
    with reporting_file_errors(f"{source} could not be restored"):
        try:
            _restore_archive(source, progress)
        except _DAMAGED_BACKUP_ERRORS as error:
            cause = shortened(str(error), _MAX_CAUSE_LENGTH)
            raise LeaderboardError(f"{source} is not a whole backup: {cause}") from None
    bring_site_up_to_date(progress)
    with write_transaction():
        # A site labels its Docker containers with its `identity`, and removes those that it has no job for.
        # If the restored site kept the identity of the site that made the backup, it would remove that
        # site's containers.
        SiteState.objects.update(identity=uuid4())
        bump_data_version()


def _restore_archive(source: Path, progress: Progress) -> None:
    with zipfile.ZipFile(source) as archive:
        with _naming_damaged_member(backup.INDEX_FILE):
            index = msgspec.json.decode(archive.read(backup.INDEX_FILE), type=backup.Index)
        historical_models = _create_tables(index, progress)
        with transaction.atomic():
            _restore_files(archive, progress)
            _restore_tables(archive, historical_models, progress)


@contextmanager
def _naming_damaged_member(member_name: str) -> Iterator[None]:
    """If the block finds this member of the zip damaged, starts the error's message with its name."""
    try:
        yield
    except _DAMAGED_BACKUP_ERRORS as error:
        raise zipfile.BadZipFile(f"{member_name}: {error}") from None


def _create_tables(index: backup.Index, progress: Progress) -> list[Any]:
    """Applies the migrations that the backup's site had, and returns the models as of those migrations."""
    executor = MigrationExecutor(connection)
    has_unknown_migration = any(name not in executor.loader.graph.nodes for name in index.migrations)
    if index.format > backup.FORMAT_VERSION or has_unknown_migration:
        raise LeaderboardError("This backup is from a later release. Upgrade first.")

    has_newer_tables_than_backup = any(
        backwards for _, backwards in executor.migration_plan(index.migrations)
    )
    if _site_has_rows() or has_newer_tables_than_backup:
        raise LeaderboardError(
            "This site is not empty. Restore into a new LEADERBOARD_HOME or database, "
            "before any other command."
        )

    progress("Migrating", 0, None)
    executor.migrate(index.migrations)
    historical_apps = executor.loader.project_state(index.migrations).apps
    return list(historical_apps.get_models(include_auto_created=True))


def _site_has_rows() -> bool:
    # Tables alone do not count, because a restore that failed leaves them behind, empty.
    has_tables = SiteState._meta.db_table in connection.introspection.table_names()
    return has_tables and SiteState.objects.exists()


def _restore_files(archive: zipfile.ZipFile, progress: Progress) -> None:
    storage_names_by_member = {}
    for member_name in archive.namelist():
        storage_name = backup.storage_name_of(member_name)
        if storage_name:
            storage_names_by_member[member_name] = storage_name

    for done, (member_name, storage_name) in enumerate(storage_names_by_member.items(), start=1):
        if not default_storage.exists(storage_name):
            with archive.open(member_name) as member:
                default_storage.save(storage_name, File(member))
        progress("Restoring files", done, len(storage_names_by_member))


def _restore_tables(archive: zipfile.ZipFile, models: list[Any], progress: Progress) -> None:
    for done, model in enumerate(models, start=1):
        with _naming_damaged_member(backup.table_file(model._meta.db_table)):
            _restore_table(archive, model)
        progress("Restoring tables", done, len(models))
    # The rows brought their own ids, so PostgreSQL has to be told where new ids start.
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _restore_table(archive: zipfile.ZipFile, model: Any) -> None:
    # An earlier `migrate` may have made content types and permissions, which would clash with the backup's.
    model._base_manager.all()._raw_delete(connection.alias)
    with archive.open(backup.table_file(model._meta.db_table)) as member:
        columns = msgspec.json.decode(member.readline())
        fields = [model._meta.get_field(column) for column in columns]
        for field in fields:
            # Django would otherwise overwrite the backup's timestamps with the present time. `model` is a
            # historical model from the migrations, so this does not affect the site's real models.
            field.auto_now = False
            field.auto_now_add = False
        while lines := list(islice(member, _ROWS_PER_INSERT)):
            model._base_manager.bulk_create([_row_from_line(model, fields, line) for line in lines])


def _row_from_line(model: Any, fields: list[Any], line: bytes) -> Any:
    values = msgspec.json.decode(line)
    attributes = {field.attname: field.to_python(value) for field, value in zip(fields, values, strict=True)}
    return model(**attributes)

"""Reading a backup into an empty site. Its tables are made as they were then, filled, and migrated."""

import zipfile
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
from leaderboard.formats.archives import DAMAGE
from leaderboard.formats.bundle import Progress, no_progress
from leaderboard.maintenance.setup import prepare
from leaderboard.models import SiteState

_BATCH = 500
_NOT_EMPTY = (
    "This site is not empty. Restore into a new LEADERBOARD_HOME or database, before any other command."
)


def restore(source: Path, progress: Progress = no_progress) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            index = msgspec.json.decode(archive.read(backup.INDEX), type=backup.Index)
            models = _make_tables(index, progress)
            with transaction.atomic():
                _read_files(archive, progress)
                _read_tables(archive, models, progress)
    except (
        *DAMAGE,
        KeyError,
        msgspec.DecodeError,
        FieldDoesNotExist,
        ValidationError,
        IntegrityError,
    ) as error:
        raise LeaderboardError(f"{source} is not a whole backup: {shortened(str(error), 200)}") from None
    except OSError as error:
        raise LeaderboardError(f"{source} could not be restored: {error.strerror}.") from None
    prepare(progress)
    with write_transaction():
        # A new identity, so that a copy never sweeps away the original's containers.
        SiteState.objects.update(identity=uuid4())
        bump_data_version()


def _make_tables(index: backup.Index, progress: Progress) -> list[Any]:
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    if index.format > backup.FORMAT or not all(node in graph.nodes for node in index.migrations):
        raise LeaderboardError("This backup is from a later release. Upgrade first.")
    # A restore that failed leaves tables without rows, which may be used again.
    has_rows = (
        SiteState._meta.db_table in connection.introspection.table_names() and SiteState.objects.exists()
    )
    if has_rows or any(backwards for _, backwards in executor.migration_plan(index.migrations)):
        raise LeaderboardError(_NOT_EMPTY)
    progress("Migrating", 0, None)
    executor.migrate(index.migrations)
    return list(executor.loader.project_state(index.migrations).apps.get_models(include_auto_created=True))


def _read_files(archive: zipfile.ZipFile, progress: Progress) -> None:
    names = {member: name for member in archive.namelist() if (name := backup.stored_name(member))}
    for done, (member, name) in enumerate(names.items(), 1):
        if not default_storage.exists(name):
            with archive.open(member) as file:
                default_storage.save(name, File(file))
        progress("Restoring files", done, len(names))


def _read_tables(archive: zipfile.ZipFile, models: list[Any], progress: Progress) -> None:
    for done, model in enumerate(models, 1):
        # A bare `migrate` has made its own content types and permissions.
        model._base_manager.all()._raw_delete(connection.alias)
        with archive.open(backup.table_file(model._meta.db_table)) as lines:
            fields = [model._meta.get_field(column) for column in msgspec.json.decode(lines.readline())]
            for field in fields:
                # Safe, since these models are copies that were made from the migrations.
                field.auto_now = field.auto_now_add = False
            while batch := list(islice(lines, _BATCH)):
                rows = (zip(fields, msgspec.json.decode(line), strict=True) for line in batch)
                model._base_manager.bulk_create(
                    model(**{f.attname: f.to_python(v) for f, v in row}) for row in rows
                )
        progress("Restoring tables", done, len(models))
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)

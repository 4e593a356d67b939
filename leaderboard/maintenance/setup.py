"""Bringing a new or upgraded site up to date. Every step is safe to repeat."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from leaderboard.actions.boards import create_board, forget_board
from leaderboard.actions.ranks import store_ranks
from leaderboard.actions.transactions import write_transaction
from leaderboard.formats.bundle import Progress, no_progress
from leaderboard.formats.catalogue import packaged_version
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.published import published_rows
from leaderboard.importing.catalogue import load_packaged_tasks
from leaderboard.importing.drafts import store_draft
from leaderboard.importing.publishing import publish
from leaderboard.importing.simulation import SAMPLE_RUNS, simulate
from leaderboard.models import Board, Revision, Run, SiteState, Task, Tombstone
from leaderboard.models.boards import OFFICIAL, SAMPLE
from leaderboard.models.tasks import DIFFICULTIES

ADMIN = "admin"


def prepare(progress: Progress = no_progress) -> None:
    """What every command needs: the tables, the catalogue and the published rows."""
    if _is_migrated() and _has_catalogue():
        return
    with _alone():
        if not _is_migrated():
            progress("Migrating", 0, None)
            call_command("migrate", interactive=False, verbosity=0)
        with write_transaction():
            if not _has_catalogue():
                load_packaged_tasks(progress)
                add_published_rows()
                _add_subsets()


def set_up(sample: bool = True, progress: Progress = no_progress) -> None:
    prepare(progress)
    with write_transaction():
        add_published_rows()
        # Those of another release do not hold.
        store_ranks()
        unwanted = Tombstone.objects.filter(kind=Tombstone.Kind.BOARD, key=SAMPLE).exists()
        if unwanted or Board.objects.filter(pk=SAMPLE).exists():
            return
        if sample:
            simulate(SAMPLE_RUNS, progress=progress)
        else:
            forget_board(SAMPLE)


def add_published_rows() -> None:
    deleted = Tombstone.objects.filter(kind=Tombstone.Kind.RUN).values_list("key", flat=True)
    taken = {*Run.objects.values_list("id", flat=True), *deleted}
    for row in published_rows():
        if (run_id := row.manifest.submission_id) not in taken:
            publish(store_draft(row, Revision.Origin.PUBLISHED), ImportOptions(id=run_id))


def _add_subsets() -> None:
    deleted = Tombstone.objects.filter(kind=Tombstone.Kind.BOARD).values_list("key", flat=True)
    for level in sorted(set(DIFFICULTIES) - {*deleted, *Board.objects.values_list("slug", flat=True)}):
        if tasks := list(Task.objects.filter(boards=OFFICIAL, difficulty=level).values_list("id", flat=True)):
            description = (
                f"The tasks that ProgramBench rates {level}. This is a subset, not the official ranking."
            )
            create_board(Board(slug=level, name=level.capitalize(), description=description), tasks)


def create_first_admin() -> str | None:
    """Returns the password, if the site had no admin and now has one."""
    with write_transaction():
        if User.objects.filter(is_superuser=True).exists() or User.objects.filter(username=ADMIN).exists():
            return None
        password: str = settings.LEADERBOARD_ADMIN_PASSWORD or secrets.token_hex(10)
        User.objects.create_superuser(ADMIN, password=password)
    return password


@contextmanager
def _alone() -> Iterator[None]:
    # Migrations cannot take the lock in the database: they are what creates it.
    if connection.vendor != "postgresql":
        with FileLock(settings.LEADERBOARD_HOME / "setup.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('leaderboard setup'))")
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtext('leaderboard setup'))")


def _is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def _has_catalogue() -> bool:
    return SiteState.objects.filter(catalogue_version=packaged_version()).exists()

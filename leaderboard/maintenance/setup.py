"""Brings a new or upgraded site up to date. Every step is safe to repeat."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from leaderboard.actions.boards import create_board, mark_board_as_unwanted
from leaderboard.actions.lenses import store_pattern_matches
from leaderboard.actions.ranks import store_ranks
from leaderboard.actions.strikes import apply_repaired_strikes
from leaderboard.actions.transactions import write_transaction
from leaderboard.formats.bundle import Progress, no_progress
from leaderboard.formats.catalogue import packaged_version
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.official_table import official_table_rows
from leaderboard.importing.catalogue import load_packaged_tasks
from leaderboard.importing.drafts import build_draft
from leaderboard.importing.planning import plan_imports
from leaderboard.importing.publishing import publish
from leaderboard.importing.simulation import SAMPLE_RUN_COUNT, simulate
from leaderboard.maintenance.rereading import reread_revisions
from leaderboard.models import Board, FormerRunId, Revision, Run, SiteState, Strike, Task, Tombstone
from leaderboard.models.boards import OFFICIAL, SAMPLE_BOARD_SLUG
from leaderboard.models.tasks import DIFFICULTIES

# This is the user name of the first admin.
ADMIN = "admin"

_PASSWORD_BYTES = 10


def bring_site_up_to_date(progress: Progress = no_progress) -> None:
    """Creates whatever is missing of the things that every command needs.

    Those are the database's tables, the catalogue, and the headline runs of ProgramBench's official ranking.
    After an upgrade, it also corrects the stored results that the new release reads differently.
    """
    if _is_migrated() and _is_up_to_date():
        return
    with _setup_lock():
        # Another process may have done the work while this one waited for the lock.
        if not _is_migrated():
            progress("Migrating", 0, None)
            call_command("migrate", interactive=False, verbosity=0)
        with write_transaction():
            if not _has_current_catalogue():
                load_packaged_tasks(progress)
                add_official_headline_runs()
                _add_difficulty_boards()
            apply_repaired_strikes()
        reread_revisions(progress)


def set_up(sample: bool = True, progress: Progress = no_progress) -> None:
    """Brings the site up to date, and also stores the ranks and adds the sample board, ready for serving.

    Once it has been called with `sample=False`, later calls do not add the sample board either.
    """
    bring_site_up_to_date(progress)
    with write_transaction():
        add_official_headline_runs()
        # Each board's ranks are cached in the database. A release ignores the ranks that another release
        # cached, so they must be stored again after an upgrade.
        store_ranks()
        # The first release did not store which tests each lens's patterns match, so that is done here too.
        store_pattern_matches()
        if SAMPLE_BOARD_SLUG in _existing_or_deleted_boards():
            return
        if sample:
            simulate(SAMPLE_RUN_COUNT, progress=progress)
        else:
            mark_board_as_unwanted(SAMPLE_BOARD_SLUG)


def add_official_headline_runs() -> None:
    """Adds a headline run for each row of ProgramBench's official ranking, which ships with this package.

    A row is skipped if the site has its run already, or if that run was deleted or renamed.
    """
    taken_ids = set(Run.objects.values_list("id", flat=True))
    taken_ids.update(FormerRunId.objects.values_list("id", flat=True))
    taken_ids.update(Tombstone.objects.filter(kind=Tombstone.Kind.RUN).values_list("key", flat=True))
    drafts_and_options = [
        (build_draft(row, Revision.Origin.PUBLISHED), ImportOptions(id=row.manifest.submission_id))
        for row in official_table_rows()
        if row.manifest.submission_id not in taken_ids
    ]
    publish(plan_imports(drafts_and_options))


def _add_difficulty_boards() -> None:
    """Makes a board of the official tasks of each difficulty, unless that board exists or was deleted."""
    for difficulty in sorted(set(DIFFICULTIES) - _existing_or_deleted_boards()):
        tasks = Task.objects.filter(boards=OFFICIAL, difficulty=difficulty)
        task_ids = list(tasks.values_list("id", flat=True))
        if task_ids:
            board = Board(
                slug=difficulty,
                name=difficulty.capitalize(),
                description=(
                    f"The tasks that ProgramBench rates {difficulty}. "
                    "This is a subset, not the official ranking."
                ),
            )
            create_board(board, task_ids)


def _existing_or_deleted_boards() -> set[str]:
    slugs = set(Board.objects.values_list("slug", flat=True))
    slugs.update(Tombstone.objects.filter(kind=Tombstone.Kind.BOARD).values_list("key", flat=True))
    return slugs


def create_first_admin() -> str | None:
    """Creates an admin if the site has none. Returns the new admin's password, or else None."""
    with write_transaction():
        if User.objects.filter(is_superuser=True).exists() or User.objects.filter(username=ADMIN).exists():
            return None
        password: str = settings.LEADERBOARD_ADMIN_PASSWORD or secrets.token_hex(_PASSWORD_BYTES)
        User.objects.create_superuser(ADMIN, password=password)
    return password


@contextmanager
def _setup_lock() -> Iterator[None]:
    """Lets one process at a time migrate. The usual write lock is in a table that may not exist yet."""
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


def _has_current_catalogue() -> bool:
    return SiteState.objects.filter(catalogue_version=packaged_version()).exists()


def _is_up_to_date() -> bool:
    state = SiteState.objects.first()
    if state is None or Strike.objects.awaiting_rescoring().exists():
        return False
    return state.catalogue_version == packaged_version() and not state.revisions_to_reread

"""Imports a file or a folder on this machine, for the import_results command."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from leaderboard.actions.stored_files import save_files
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.names import printable
from leaderboard.formats.bundle import Progress, no_progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing.drafts import Draft
from leaderboard.importing.planning import ImportPlan, plan_imports
from leaderboard.importing.previews import Preview, preview_drafts
from leaderboard.importing.publishing import check_publishable, publish
from leaderboard.importing.ranking import RankForecaster
from leaderboard.importing.reading import ParsedFiles, parsed_files
from leaderboard.importing.uploads import create_upload
from leaderboard.models import Upload, UploadPart
from leaderboard.models.consistent_reads import consistent_read


@dataclass(frozen=True)
class ImportedRun:
    plan: ImportPlan
    # This is the run's rank after the import. A withdrawn or partial run has none.
    rank: int | None
    # This counts the site's stored copies of the imported files that were missing or damaged. The import has
    # replaced them.
    repaired_count: int


def import_results(
    path: Path, options: ImportOptions, *, dry_run: bool = False, progress: Progress = no_progress
) -> list[ImportedRun]:
    """Publishes all of the runs at a path, or none. A dry run makes the same plans, and stops there."""
    with (
        parsed_files(path, path.resolve().name, options, progress) as files,
        _import_transaction(files, dry_run) as repaired_count,
    ):
        # With `keep_current_revision`, importing a run's older files again succeeds and changes nothing.
        plans = plan_imports(((draft, options) for draft in files.build_drafts()), keep_current_revision=True)
        check_publishable(plans)
        rank_by_run = RankForecaster().ranks_after(plans)
        if not dry_run:
            publish(plans)
            if not all(plan.keeps_published_revision for plan in plans):
                save_files(files.bundle)
    return [
        ImportedRun(plan=plan, rank=rank_by_run[plan.run.id], repaired_count=repaired_count) for plan in plans
    ]


def import_as_draft(
    path: Path, options: ImportOptions, *, dry_run: bool = False, progress: Progress = no_progress
) -> tuple[Upload | None, list[Preview]]:
    """Stores the runs at a path as an upload for an admin to publish, and returns it with their previews.

    If an unpublished upload already has the same results and options, that upload is returned. No new upload
    is made in a dry run, or if publishing the runs would change nothing. None is then returned in its place.
    """
    name = printable(path.resolve().name)
    with parsed_files(path, name, options, progress) as files, _import_transaction(files, dry_run):
        drafts = files.build_drafts()
        previews = preview_drafts((draft, options) for draft in drafts)
        upload = _waiting_upload(drafts[0], options)
        if upload is None and not all(map(_changes_nothing, previews)) and not dry_run:
            upload = create_upload(name, drafts, options)
            save_files(files.bundle)
    return upload, previews


def _changes_nothing(preview: Preview) -> bool:
    plan = preview.plan
    if plan is None or preview.blockers:
        return False
    return plan.keeps_published_revision and not plan.corrections.changes_scores


def _waiting_upload(draft: Draft, options: ImportOptions) -> Upload | None:
    """Returns an unpublished upload of the same results with the same options, if there is one."""
    for part in UploadPart.objects.filter(draft__content_hash=draft.revision.content_hash):
        if part.import_options == options:
            return part.upload
    return None


@contextmanager
def _import_transaction(files: ParsedFiles, dry_run: bool) -> Iterator[int]:
    """Repairs lost or damaged stored files, opens the import's transaction, and yields the number repaired.

    A dry run repairs nothing, and its transaction only reads.
    """
    # The repair comes first, so that it is not rolled back if the import is refused.
    repaired_count = 0 if dry_run else files.repair_stored_files()
    with consistent_read() if dry_run else write_transaction():
        yield repaired_count

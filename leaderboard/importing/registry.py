"""Imports the official registry's entries and strikes, without ever reversing what an admin did."""

from dataclasses import replace
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from leaderboard.actions.file_repair import repair_stored_files_from
from leaderboard.actions.stored_files import save_files
from leaderboard.actions.strikes import set_registry_strikes
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.display import first_few, plural
from leaderboard.core.errors import LeaderboardError, RetryableError
from leaderboard.core.names import checked_id, one_line, without_credentials
from leaderboard.formats import layout, registry
from leaderboard.formats.bundle import Bundle, Progress, no_progress, unpack
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.run_folder import read_run_folder
from leaderboard.formats.submission import skipped_task_warnings
from leaderboard.importing.changes import would_lose_its_rank
from leaderboard.importing.drafts import build_draft
from leaderboard.importing.entry_tracking import (
    EntryTracker,
    FollowedEntry,
    NewerSyncError,
    is_withdrawn_by_a_sync,
)
from leaderboard.importing.git import canonical_source, working_copy
from leaderboard.importing.known_runs import KnownRuns
from leaderboard.importing.planning import ImportPlan, plan_import
from leaderboard.importing.publishing import publish
from leaderboard.importing.sync_report import SyncReport
from leaderboard.jobs.leases import Lease
from leaderboard.models import Revision, Run, Strike, Tombstone, blobs
from leaderboard.models.tasks import CatalogueInMemory
from leaderboard.project.scratch import scratch_folder
from leaderboard.queries.identity import has_same_submitter, is_same_system
from leaderboard.queries.strikes import known_tests

_MAX_PROBLEMS_PER_ENTRY = 3


def sync_as_job(lease: Lease) -> None:
    """Runs the job that `start_sync` queues, and stores the report's lines with it."""
    report = sync_registry(settings.LEADERBOARD_REGISTRY, lease.progress)
    lease.finish(report.lines)


def sync_registry(source: str, progress: Progress = no_progress) -> SyncReport:
    """Imports the registry's strikes and entries, and then withdraws the runs whose entries are gone.

    Each entry is imported whole or not at all. If two syncs of one source overlap, the earlier one stops.
    """
    report = SyncReport()
    try:
        _sync(source, progress, report)
    except NewerSyncError:
        report.warnings.append("A later sync of this source has started, so this one left the rest to it.")
    return report


def _sync(source: str, progress: Progress, report: SyncReport) -> None:
    start_time = timezone.now()
    catalogue = CatalogueInMemory()
    with working_copy(source, progress) as root:
        folders = registry.entry_folders(root, without_credentials(source))
        ignored_tests = registry.read_struck_tests(root, settings.LEADERBOARD_LIMITS)
        folder_names = {one_line(folder.name) for folder in folders}
        tracker = EntryTracker(canonical_source(source), folder_names, sync_time=start_time)
        with write_transaction():
            tracker.raise_if_newer_sync_has_written()
            strike_warnings = _sync_strikes(ignored_tests, catalogue, report)
        report.warnings += [f"{registry.IGNORED_TESTS_FILE}: {warning}" for warning in strike_warnings]
        for done, folder in enumerate(folders, 1):
            try:
                _sync_entry(folder, tracker, catalogue, report)
            except RetryableError:
                # The entry is not at fault, so the whole sync fails and can be tried again.
                raise
            except LeaderboardError as error:
                # Each problem is worded as on a page (`page_text`), because its wording for the command line
                # suggests options that a sync does not have.
                problems = error.problems[:_MAX_PROBLEMS_PER_ENTRY]
                report.skipped[one_line(folder.name)] = " ".join(problem.page_text for problem in problems)
            progress("Syncing", done, len(folders))
    with write_transaction():
        tracker.raise_if_newer_sync_has_written()
        tracker.withdraw_removed_runs(report)


def _sync_strikes(
    ignored_tests: dict[str, set[str]] | None, catalogue: CatalogueInMemory, report: SyncReport
) -> list[str]:
    """Stores the registry's ignored tests as its strikes, and returns warnings about them."""
    if ignored_tests is None:
        if Strike.objects.made_by_registry().exists():
            return ["It is missing, so the earlier strikes stay."]
        return []
    warnings = skipped_task_warnings(sorted(set(ignored_tests) - set(catalogue)), catalogue)
    tests_by_task = {task_id: tests for task_id, tests in ignored_tests.items() if task_id in catalogue}
    changes = set_registry_strikes(tests_by_task)
    report.struck_count = changes.added
    report.unstruck_count = changes.removed

    unknown_tests: list[str] = []
    for task_id, tests in tests_by_task.items():
        unknown_tests += tests - known_tests(task_id)
    if unknown_tests:
        warnings.append(
            f"No known test is named {first_few(sorted(unknown_tests))}. A test's name is branch/name."
        )
    # `local` is False, rather than None, only if an admin restored the test.
    undone_count = Strike.objects.made_by_registry().filter(local=False).count()
    if undone_count:
        warnings.append(f"Not applied, because an admin undid them: {plural(undone_count, 'strike')}.")
    return warnings


def _sync_entry(
    folder: Path, tracker: EntryTracker, catalogue: CatalogueInMemory, report: SyncReport
) -> None:
    entry_id = checked_id(folder.name, "The folder's name")
    if folder.is_symlink():
        raise LeaderboardError("It is a link, and links are not followed.")
    with scratch_folder() as scratch:
        # The report's line has already named the entry, so error messages just call it "It".
        bundle = unpack(folder, "It", scratch, settings.LEADERBOARD_LIMITS)
        repaired_count = repair_stored_files_from(bundle)
        if repaired_count:
            report.warnings.append(f"{entry_id}: Repaired {plural(repaired_count, 'stored file')}.")
        with write_transaction():
            tracker.raise_if_newer_sync_has_written()
            run = Run.objects.known_as(entry_id).first()
            other_folder = tracker.other_folder_of(run, entry_id) if run else None
            if other_folder:
                report.reasons_left_alone[entry_id] = (
                    f"The registry also has this run as {other_folder}, which is used."
                )
                return
            if run and run.revision.content_hash == bundle.content_hash:
                _report_if_renamed_or_reinstated(
                    tracker.follow(run, entry_id, bundle.content_hash), entry_id, report
                )
                report.unchanged.append(entry_id)
                return
        _import_entry(entry_id, bundle, tracker, catalogue, report)


def _import_entry(
    entry_id: str, bundle: Bundle, tracker: EntryTracker, catalogue: CatalogueInMemory, report: SyncReport
) -> None:
    if layout.find_yaml_file(bundle.files, layout.MANIFEST_FILE) is None:
        raise LeaderboardError(f"It has no {layout.MANIFEST_FILE}.")
    submission = read_run_folder(bundle, catalogue, no_progress)
    with write_transaction():
        tracker.raise_if_newer_sync_has_written()
        # An admin may have loaded a new catalogue since the sync began, and the draft must be scored by it.
        catalogue.refresh()
        draft = build_draft(submission, Revision.Origin.SYNC, blobs.file_list_digest(bundle), catalogue)
        draft.revision.file_name = f"submissions/{entry_id}"
        run = Run.objects.known_as(entry_id).first()
        if run is None and not _was_deleted(entry_id):
            run = tracker.find_renamed_run(draft.revision)
        followed = tracker.follow(run, entry_id, bundle.content_hash) if run else None

        if followed and _differs_only_by_id(draft.revision, bundle, followed.run):
            report.unchanged.append(entry_id)
        else:
            # The plan may always replace the run, because `_reason_not_to_import` decides whether it does.
            plan = plan_import(draft, ImportOptions(id=entry_id, replace=True), KnownRuns())
            reason = _reason_not_to_import(plan, tracker)
            if reason:
                report.reasons_left_alone[entry_id] = reason
            else:
                publish([plan])
                tracker.follow(plan.run, entry_id, bundle.content_hash)
                save_files(bundle)
                report.imported.append(entry_id)
                report.warnings += [f"{entry_id}: {warning}" for warning in plan.warnings]
    if followed:
        _report_if_renamed_or_reinstated(followed, entry_id, report)


def _report_if_renamed_or_reinstated(followed: FollowedEntry, entry_id: str, report: SyncReport) -> None:
    if followed.old_name:
        report.renamed[followed.old_name] = entry_id
    if followed.was_reinstated:
        report.reinstated.append(entry_id)


def _differs_only_by_id(revision: Revision, bundle: Bundle, run: Run) -> bool:
    """Whether a renamed entry has the files of its run's published revision, apart from the id in them.

    Such an entry makes no new revision, because that would lose the verifications of the published one.
    """
    if run.revision.origin != Revision.Origin.SYNC or not run.former_ids.exists():
        return False
    if replace(revision.manifest, submission_id="") != replace(run.revision.manifest, submission_id=""):
        return False
    try:
        stored_files = blobs.files_in(run.revision.files_blob)
    except FileNotFoundError:
        return False
    differing_names = {file_name for file_name, _blob in stored_files.items() ^ bundle.files.items()}
    files_with_id = (layout.MANIFEST_FILE, layout.POINTER_FILE)
    return differing_names <= {layout.find_yaml_file(bundle.files, file_name) for file_name in files_with_id}


def _was_deleted(tombstone_key: str) -> bool:
    """Whether an admin deleted a run. The key is its id, or `Tombstone.results_key` of its results' hash."""
    return Tombstone.objects.filter(kind=Tombstone.Kind.RUN, key=tombstone_key).exists()


def _reason_not_to_import(plan: ImportPlan, tracker: EntryTracker) -> str | None:
    """Returns why the site stays as it is, or None if the registry's entry should be published."""
    run = plan.placement.existing_run
    if run is None:
        if _was_deleted(plan.run.id):
            return "An admin deleted it."
        if _was_deleted(Tombstone.results_key(plan.draft.revision.results_hash)):
            return "An admin deleted a run with the same results. To take the entry, import it."
        return tracker.reason_to_leave_out(plan.draft.revision)
    if run.withdrawn:
        return (
            "A sync of another source withdrew it."
            if is_withdrawn_by_a_sync(run)
            else "An admin withdrew it."
        )
    if run.pinned:
        return "An admin chose its revision."
    evidence = plan.draft.revision.evidence_level
    if plan.keeps_published_revision or evidence.strength < run.evidence.strength:
        return "The site has stronger evidence for it."
    if would_lose_its_rank(plan.draft, run, plan.placement.board_tasks):
        return "The entry is partial, and the site's run is ranked. To take the entry, import it."
    if run.revision.origin == Revision.Origin.SYNC:
        return None
    if evidence == run.evidence:
        return "An admin imported other results for it."
    if not has_same_submitter(plan.placement.manifest, run):
        return "The site has it from another submitter."
    # Model, effort and agent are not compared for a run from the official table (origin PUBLISHED). That
    # table gives a run the same id as the registry does, but may spell its model differently.
    if run.revision.origin != Revision.Origin.PUBLISHED and not is_same_system(plan.placement.manifest, run):
        return "The site has it as another model, effort or agent."
    return None

"""Importing the official registry's entries and strikes, without ever reversing what an admin did."""

from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings

from leaderboard.actions.stored_files import keep_files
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
from leaderboard.importing.git import working_copy
from leaderboard.importing.known_runs import KnownRuns
from leaderboard.importing.planning import ImportPlan, plan_import
from leaderboard.importing.publishing import publish
from leaderboard.jobs import job_queue
from leaderboard.jobs.leases import Lease
from leaderboard.models import Job, Revision, Run, Strike, Tombstone, blobs
from leaderboard.models.tasks import StoredCatalogue
from leaderboard.project.scratch import scratch_folder
from leaderboard.queries.identity import has_same_submitter, is_same_system
from leaderboard.queries.strikes import known_tests

SYNC_JOB = "sync_registry"

_MAX_PROBLEMS_PER_ENTRY = 3


@dataclass
class SyncReport:
    imported: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    # A kept entry is valid, but the site keeps its own version of the run. Its id maps to the reason.
    kept: dict[str, str] = field(default_factory=dict)
    # A skipped entry is broken. Its id maps to what is wrong with it.
    skipped: dict[str, str] = field(default_factory=dict)
    struck: int = 0
    unstruck: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return (
            f"{len(self.imported)} imported, {len(self.unchanged)} unchanged, "
            f"{len(self.kept)} left as they are, {len(self.skipped)} skipped. "
            f"Strikes: {self.struck:,} added, {self.unstruck:,} removed."
        )

    @property
    def lines(self) -> list[str]:
        return [
            *(f"Imported {run_id}" for run_id in self.imported),
            *(f"Left {run_id} as it is. {reason}" for run_id, reason in self.kept.items()),
            *(f"Skipped {run_id}. {reason}" for run_id, reason in self.skipped.items()),
            *(f"Warning: {warning}" for warning in self.warnings),
            self.summary,
        ]


def start_sync() -> Job:
    """Queues a sync of LEADERBOARD_REGISTRY and returns its job, or returns the job of one under way."""
    with write_transaction():
        return Job.objects.unfinished().filter(kind=SYNC_JOB).first() or job_queue.enqueue(SYNC_JOB)


def sync_as_job(lease: Lease) -> None:
    report = sync_registry(settings.LEADERBOARD_REGISTRY, lease.progress)
    lease.finish(report.lines)


def sync_registry(source: str, progress: Progress = no_progress) -> SyncReport:
    """Imports the registry's strikes, and then its entries. Each entry is imported whole or not at all."""
    report = SyncReport()
    catalogue = StoredCatalogue()
    with working_copy(source, progress) as root:
        folders = registry.entry_folders(root, without_credentials(source))
        ignored_tests = registry.read_struck_tests(root, settings.LEADERBOARD_LIMITS)
        strike_warnings = _sync_strikes(ignored_tests, catalogue, report)
        report.warnings += [f"{registry.IGNORED_TESTS_FILE}: {warning}" for warning in strike_warnings]
        for done, folder in enumerate(folders, 1):
            try:
                _sync_entry(folder, catalogue, report)
            except RetryableError:
                # The entry is not at fault, so the whole sync fails and can be tried again.
                raise
            except LeaderboardError as error:
                # `on_page` is used because the other wording names command-line flags that a sync lacks.
                problems = error.problems[:_MAX_PROBLEMS_PER_ENTRY]
                report.skipped[one_line(folder.name)] = " ".join(problem.on_page for problem in problems)
            progress("Syncing", done, len(folders))
    return report


def _sync_strikes(
    ignored_tests: dict[str, set[str]] | None, catalogue: StoredCatalogue, report: SyncReport
) -> list[str]:
    """Stores the registry's ignored tests as its strikes, and returns warnings about them."""
    if ignored_tests is None:
        if Strike.objects.official().exists():
            return ["It is missing, so the earlier strikes stay."]
        return []
    warnings = skipped_task_warnings(sorted(set(ignored_tests) - set(catalogue)), catalogue)
    tests_by_task = {task_id: tests for task_id, tests in ignored_tests.items() if task_id in catalogue}
    changes = set_registry_strikes(tests_by_task)
    report.struck = changes.added
    report.unstruck = changes.removed

    unknown_tests: list[str] = []
    for task_id, tests in tests_by_task.items():
        unknown_tests += tests - known_tests(task_id)
    if unknown_tests:
        warnings.append(
            f"No known test is named {first_few(sorted(unknown_tests))}. A test's name is branch/name."
        )
    undone_count = Strike.objects.official().filter(local=False).count()
    if undone_count:
        warnings.append(f"Not applied, because an admin undid them: {plural(undone_count, 'strike')}.")
    return warnings


def _sync_entry(folder: Path, catalogue: StoredCatalogue, report: SyncReport) -> None:
    run_id = checked_id(folder.name, "The folder's name")
    if folder.is_symlink():
        raise LeaderboardError("It is a link, and links are not followed.")
    with scratch_folder() as scratch:
        # The report's line has already named the entry, so its errors call it "It".
        bundle = unpack(folder, "It", scratch, settings.LEADERBOARD_LIMITS)
        if Run.objects.filter(pk=run_id, revision__content_hash=bundle.content_hash).exists():
            report.unchanged.append(run_id)
        else:
            _import_entry(run_id, bundle, catalogue, report)


def _import_entry(run_id: str, bundle: Bundle, catalogue: StoredCatalogue, report: SyncReport) -> None:
    if layout.MANIFEST_FILE not in bundle.files:
        raise LeaderboardError(f"It has no {layout.MANIFEST_FILE}.")
    submission = read_run_folder(bundle, catalogue, no_progress)
    with write_transaction():
        draft = build_draft(submission, Revision.Origin.SYNC, blobs.file_list_digest(bundle))
        # A sync has its own rules for when it replaces a run, which `_reason_to_keep` applies.
        plan = plan_import(draft, ImportOptions(id=run_id, replace=True), KnownRuns())
        reason = _reason_to_keep(plan)
        if reason:
            report.kept[run_id] = reason
            return
        publish([plan])
        keep_files(bundle)
    report.imported.append(run_id)
    report.warnings += [f"{run_id}: {warning}" for warning in plan.warnings]


def _reason_to_keep(plan: ImportPlan) -> str | None:
    """Returns why the site stays as it is, or None if the registry's entry should be published."""
    run = plan.placement.existing_run
    if run is None:
        was_deleted = Tombstone.objects.filter(kind=Tombstone.Kind.RUN, key=plan.run.id).exists()
        return "An admin deleted it." if was_deleted else None
    if run.withdrawn:
        return "An admin withdrew it."
    if run.pinned:
        return "An admin chose its revision."
    evidence = plan.draft.revision.evidence_level
    if plan.changes_nothing or evidence.strength < run.evidence.strength:
        return "The site has stronger evidence for it."
    if would_lose_its_rank(plan.draft, run, plan.placement.board_tasks):
        return "The entry is partial, and the site's run is ranked. To take the entry, import it."
    if run.revision.origin == Revision.Origin.SYNC:
        return None
    if evidence == run.evidence:
        return "An admin imported other results for it."
    if not has_same_submitter(plan.placement.manifest, run):
        return "The site has it from another submitter."
    # The official table and the registry share their ids, though they may spell a model differently.
    if run.revision.origin != Revision.Origin.PUBLISHED and not is_same_system(plan.placement.manifest, run):
        return "The site has it as another model, effort or agent."
    return None

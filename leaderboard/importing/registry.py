"""Following the official registry, without ever reversing what an admin did."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings
from django.db import transaction

from leaderboard.actions.stored_files import keep_files
from leaderboard.actions.strikes import follow_registry
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.display import first_few, plural
from leaderboard.core.errors import LeaderboardError, RetryableError
from leaderboard.core.names import checked_id, one_line, without_credentials
from leaderboard.formats import layout, registry
from leaderboard.formats.bundle import Bundle, Progress, no_progress, unpack
from leaderboard.formats.corrections import Corrections
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.run_folder import read_run_folder
from leaderboard.formats.submission import skipped_task_warnings
from leaderboard.importing import git
from leaderboard.importing.drafts import store_draft
from leaderboard.importing.placement import Change, Placement, place, same_submitter
from leaderboard.importing.previews import warnings_of
from leaderboard.importing.publishing import commit
from leaderboard.jobs import job_queue
from leaderboard.jobs.leases import Lease
from leaderboard.models import Job, Revision, Run, Strike, Tombstone, blobs
from leaderboard.models.tasks import StoredCatalogue
from leaderboard.project.scratch import scratch_folder
from leaderboard.queries.strikes import known_tests

SYNC = "sync_registry"


@dataclass
class Synced:
    imported: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    # Sound entries that were not taken, and broken ones, each with the reason.
    kept: dict[str, str] = field(default_factory=dict)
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
            *(f"Imported {run}" for run in self.imported),
            *(f"Left {run} as it is. {reason}" for run, reason in self.kept.items()),
            *(f"Skipped {run}. {reason}" for run, reason in self.skipped.items()),
            *(f"Warning: {warning}" for warning in self.warnings),
            self.summary,
        ]


def sync_registry(source: str, progress: Progress = no_progress) -> Synced:
    """Each entry is imported whole or not at all."""
    synced, catalogue = Synced(), StoredCatalogue()
    with _copy_of(source, progress) as root:
        folders = registry.entries(root, without_credentials(source))
        _sync_strikes(registry.ignored_tests(root, settings.LEADERBOARD_LIMITS), catalogue, synced)
        for done, folder in enumerate(folders, 1):
            try:
                _sync_entry(folder, catalogue, synced)
            except RetryableError:
                # The entry is sound, so the sync fails and can be tried again.
                raise
            except LeaderboardError as error:
                synced.skipped[one_line(folder.name)] = " ".join(error.messages[:3])
            progress("Syncing", done, len(folders))
    return synced


def start_sync() -> Job:
    """Of the site's own registry. A sync that is under way is not doubled."""
    with write_transaction():
        return Job.objects.unfinished().filter(kind=SYNC).first() or job_queue.enqueue(SYNC)


def sync_as_job(lease: Lease) -> None:
    lease.finish(sync_registry(settings.LEADERBOARD_REGISTRY, lease.progress).lines)


@contextmanager
def _copy_of(source: str, progress: Progress) -> Iterator[Path]:
    is_url = "://" in source or re.match(r"[\w.-]+@[\w.-]+:", source)
    path = Path(source).expanduser()
    if not is_url and not path.is_dir():
        if not re.match(r"[\w-]+(\.[\w-]+)*\.[a-z]{2,}/[\w.-]+/", source):
            raise LeaderboardError(f"{source} is neither a folder nor a git URL.")
        source = f"https://{source}"
    elif not is_url and not (path / "HEAD").is_file():
        yield path
        return
    with scratch_folder() as scratch:
        progress("Cloning", 0, None)
        git.clone(source, scratch / "registry")
        yield scratch / "registry"


def _sync_strikes(listed: dict[str, set[str]] | None, catalogue: StoredCatalogue, synced: Synced) -> None:
    if listed is None:
        notes = ["It is missing, so the earlier strikes stay."] if Strike.objects.official().exists() else []
    else:
        notes = skipped_task_warnings(sorted(set(listed) - set(catalogue)), catalogue)
        listed = {task: tests for task, tests in listed.items() if task in catalogue}
        synced.struck, synced.unstruck = follow_registry(listed)
        if idle := sorted(test for task, tests in listed.items() for test in tests - known_tests(task)):
            notes.append(f"No known test is named {first_few(idle)}. A test's name is branch/name.")
        if undone := Strike.objects.official().filter(local=False).count():
            notes.append(f"Not applied, because an admin undid them: {plural(undone, 'strike')}.")
    synced.warnings += [f"{registry.IGNORED_TESTS}: {note}" for note in notes]


def _sync_entry(folder: Path, catalogue: StoredCatalogue, synced: Synced) -> None:
    run_id = checked_id(folder.name, "The folder's name")
    if folder.is_symlink():
        raise LeaderboardError("It is a link, and links are not followed.")
    with scratch_folder() as scratch:
        bundle = unpack(folder, "It", scratch, settings.LEADERBOARD_LIMITS)
        if Run.objects.filter(pk=run_id, revision__content_hash=bundle.content_hash).exists():
            synced.unchanged.append(run_id)
        else:
            _import(run_id, bundle, catalogue, synced)


def _import(run_id: str, bundle: Bundle, catalogue: StoredCatalogue, synced: Synced) -> None:
    if layout.MANIFEST not in bundle.files:
        raise LeaderboardError(f"It has no {layout.MANIFEST}.")
    submission = read_run_folder(bundle, catalogue, no_progress)
    with write_transaction():
        draft = store_draft(submission, Revision.Origin.SYNC, blobs.file_list_digest(bundle))
        placement = place(draft, ImportOptions(id=run_id))
        if objection := _objection(draft, placement):
            synced.kept[run_id] = objection
            transaction.set_rollback(True)
            return
        warnings = [*warnings_of(draft, run_id), *placement.warnings]
        if submission.corrections != Corrections():
            warnings.append(f"A sync does not apply its {layout.CORRECTIONS}. Import it to have that.")
        commit(draft, placement)
        keep_files(bundle)
    synced.imported.append(run_id)
    synced.warnings += [f"{run_id}: {warning}" for warning in warnings]


def _objection(draft: Revision, placement: Placement) -> str | None:
    if (run := placement.run) is None:
        deleted = Tombstone.objects.filter(kind=Tombstone.Kind.RUN, key=placement.run_id).exists()
        return "An admin deleted it." if deleted else None
    if run.withdrawn or run.pinned:
        return "An admin withdrew it." if run.withdrawn else "An admin chose its revision."
    if placement.change is Change.NONE or draft.level.strength < run.evidence.strength:
        return "The site has stronger evidence for it."
    if run.revision.origin == Revision.Origin.SYNC:
        return None
    if draft.level == run.evidence:
        return "An admin imported other results for it."
    return None if same_submitter(placement.manifest, run) else "The site has it from another submitter."

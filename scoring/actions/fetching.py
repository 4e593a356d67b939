"""Fetching what a registry entry keeps elsewhere: its eval.json files, logs and trajectories."""

from dataclasses import replace

from django.conf import settings

from leaderboard.actions.stored_files import keep_files
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.display import plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats import layout
from leaderboard.formats.bundle import Bundle
from leaderboard.formats.import_options import IGNORE_STRIKES, ImportOptions
from leaderboard.formats.limits import LimitError
from leaderboard.formats.run_folder import read_run_folder
from leaderboard.formats.task_files import file_chunks
from leaderboard.importing import uploads
from leaderboard.importing.drafts import build_draft
from leaderboard.importing.planning import ImportPlan
from leaderboard.importing.previews import preview_drafts, replacement_by
from leaderboard.jobs import job_queue
from leaderboard.jobs.leases import Lease
from leaderboard.models import Job, Revision, Run, blobs
from leaderboard.models.tasks import StoredCatalogue
from leaderboard.project.scratch import scratch_folder
from leaderboard.queries.lookups import OPERATOR, find_run
from scoring.fetch import sources

FETCH = "fetch_details"


def last_fetch(run: Run) -> Job | None:
    return Job.objects.filter(kind=FETCH, arguments__run_id=run.id).first()


def start_fetch(run: Run) -> Job:
    with write_transaction():
        running = last_fetch(run)
        return running if running and not running.is_finished else job_queue.enqueue(FETCH, run_id=run.id)


def fetch_details(lease: Lease, run_id: str) -> None:
    """The job. The fuller files become the run's revision, unless they would change a score."""
    run, _ = find_run(OPERATOR, run_id)
    about = run.revision.manifest
    with scratch_folder() as scratch:
        bundle = sources.run_files(blobs.stored_bundle(run.id, run.revision.files_blob, scratch))
        known = set(bundle.files)
        if about.source_commit and not layout.eval_files(bundle.files):
            sources.with_repository(bundle, about, lease.progress)
        _fetch_logs(bundle, lease)
        if not (added := len(bundle.files.keys() - known)):
            lease.finish(["There is nothing more to fetch: no repository, and no log that is missing."])
            return
        submission = replace(read_run_folder(bundle, StoredCatalogue(), lease.progress), manifest=about)
        with write_transaction():
            draft = build_draft(submission, Revision.Origin.FETCH, blobs.file_list_digest(bundle))
            options = ImportOptions(id=run.id, replace=True, strikes=IGNORE_STRIKES)
            upload = uploads.create_upload(f"Details of {run.id}", [draft], options)
            [preview] = preview_drafts([(draft, options)])
            if preview.plan and _only_adds_details(preview.plan):
                uploads.publish_planned([upload.parts.get()], [preview.plan])
                outcome = "They are now the run's revision."
            else:
                outcome = (
                    "They would change its scores or its evidence, so they wait among the uploads as a draft."
                )
            lease.finish([f"Fetched {plural(added, 'file')}. {outcome}"])
            keep_files(bundle)


def _only_adds_details(plan: ImportPlan) -> bool:
    """Whether the plan leaves the run's scores as they are, and its evidence at least as strong."""
    replacement = replacement_by(plan)
    if replacement is None or replacement.task_changes:
        return False
    published_run = replacement.before.run
    # A verification belongs to its revision, so a new revision would shed its verdict.
    if published_run.revision.verifications.exists():
        return False
    return plan.run.evidence.strength >= published_run.evidence.strength


def _fetch_logs(bundle: Bundle, lease: Lease) -> None:
    limits = settings.LEADERBOARD_LIMITS
    logs = [layout.log_file(name) for name, _ in layout.eval_files(bundle.files)]
    for done, name in enumerate(logs):
        if name not in bundle.files and (source := sources.source_of(bundle, name)):
            if source.problem:
                raise LeaderboardError(source.problem)
            lease.progress("Fetching logs", done, len(logs))
            path = source.download_to(bundle.scratch / "log", limits.upload_bytes, lambda: None)
            bundle.add(name, file_chunks(path))
            if sum(blob.size for blob in bundle.files.values()) > limits.unpacked_bytes:
                raise LimitError("The run's files are too large together.", "UNPACKED_BYTES")

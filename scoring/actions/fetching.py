"""Fetches the details that a registry entry keeps elsewhere: its eval.json files, logs and trajectories."""

from dataclasses import replace

from leaderboard.actions.stored_files import save_files
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.display import plural
from leaderboard.formats import layout
from leaderboard.formats.import_options import IGNORE_STRIKES, ImportOptions
from leaderboard.formats.optional_files import without_lfs_pointers
from leaderboard.formats.run_folder import read_run_folder
from leaderboard.formats.trajectory_set_up import with_trajectory_set_up
from leaderboard.importing import uploads
from leaderboard.importing.drafts import build_draft
from leaderboard.importing.planning import ImportPlan
from leaderboard.importing.previews import preview_drafts, replacement_by
from leaderboard.jobs import job_queue
from leaderboard.jobs.leases import Lease
from leaderboard.models import Job, Revision, Run, blobs
from leaderboard.models.tasks import StoredCatalogue
from leaderboard.project.scratch import scratch_folder
from leaderboard.queries.lookups import UNRESTRICTED_VIEWER, find_run_by_any_id
from scoring.fetch.logs import add_missing_logs
from scoring.fetch.repository import add_repository_files
from scoring.fetch.sources import without_wrapper_folders

_JOB_KIND = "fetch_details"


def last_fetch_job(run: Run) -> Job | None:
    return Job.objects.filter(kind=_JOB_KIND, arguments__run_id__in=run.all_ids()).first()


def start_fetch(run: Run) -> Job:
    """Returns the job that fetches the run's details. A new one is queued unless one is still unfinished."""
    with write_transaction():
        last_job = last_fetch_job(run)
        if last_job and not last_job.is_finished:
            return last_job
        return job_queue.enqueue(_JOB_KIND, run_id=run.id)


def fetch_details(lease: Lease, run_id: str) -> None:
    """Downloads a run's repository and missing logs, and imports them as a new revision.

    The revision is published if it only adds details. Otherwise it waits for an admin as a draft.
    """
    run = find_run_by_any_id(UNRESTRICTED_VIEWER, run_id)
    manifest = run.revision.manifest
    with scratch_folder() as scratch:
        bundle = without_wrapper_folders(blobs.stored_bundle(run.id, run.revision.files_blob, scratch))
        files_before_fetch = dict(bundle.files)
        if manifest.source_commit and not layout.eval_files(bundle.files):
            add_repository_files(bundle, manifest, lease.progress)
        unfetched_logs = add_missing_logs(bundle, lease.progress)
        fetched_count = len(bundle.files.items() - files_before_fetch.items())
        if fetched_count == 0 and unfetched_logs.count:
            raise unfetched_logs.as_error()
        if fetched_count == 0:
            lease.finish(["There is nothing more to fetch: no repository, and no log that is missing."])
            return
        # The run keeps the manifest that it was published with. Only its time limit and internet access may
        # change, if the trajectories state them.
        trajectory_files = layout.trajectory_files(bundle.files).values()
        manifest = with_trajectory_set_up(manifest, bundle, trajectory_files, warnings=[])
        submission = replace(read_run_folder(bundle, StoredCatalogue(), lease.progress), manifest=manifest)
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
                    "They would change its scores or its evidence, or lose its verification, "
                    "so they wait among the uploads as a draft."
                )
            warnings = unfetched_logs.messages + without_lfs_pointers(bundle).warnings
            lease.finish([f"Fetched {plural(fetched_count, 'file')}. {outcome}", *warnings])
            save_files(bundle)


def _only_adds_details(plan: ImportPlan) -> bool:
    """Returns whether the plan keeps the run's scores, weakens no evidence, and loses no verification."""
    replacement = replacement_by(plan)
    if replacement is None or replacement.task_changes:
        return False
    published_run = replacement.before.run
    # A verification belongs to its revision, so replacing the revision would lose the verdict.
    if published_run.revision.verifications.exists():
        return False
    return plan.run.evidence.strength >= published_run.evidence.strength

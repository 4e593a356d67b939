"""An upload's way: received, checked by a worker, previewed, and then published or discarded."""

from typing import Any

import msgspec
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from leaderboard.actions.stored_files import keep_files, release_files
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError, ProblemCollector
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.submission import Submission
from leaderboard.importing import inbox
from leaderboard.importing.drafts import store_draft
from leaderboard.importing.local_files import check_fits, reading
from leaderboard.importing.previews import Preview, preview, publish_and_report
from leaderboard.jobs import job_queue
from leaderboard.jobs.leases import Lease
from leaderboard.models import Job, Revision, Upload, UploadPart
from leaderboard.models.uploads import UploadState

CHECK = "check_upload"


def receive(file: "UploadedFile[bytes]", user: Any, options: ImportOptions, publish: bool = False) -> Upload:
    name, stored_as = inbox.put(file)
    with transaction.atomic():
        upload = Upload.objects.create(name=name, user=user, stored_as=stored_as)
        upload.job = job_queue.enqueue(
            CHECK, upload_id=upload.pk, given=msgspec.to_builtins(options), publish=publish
        )
        upload.save()
    return upload


def type_in(submission: Submission, user: Any) -> Upload:
    with write_transaction():
        upload = Upload.objects.create(name=f"Typed in: {submission.manifest.model}", user=user)
        UploadPart.objects.create(upload=upload, draft=store_draft(submission, Revision.Origin.IMPORT))
    return upload


def check(lease: Lease, upload_id: int, given: dict[str, Any], publish: bool) -> None:
    """The job. With `publish`, whatever stands in the way leaves the upload ready instead."""
    upload, options = Upload.objects.get(pk=upload_id), msgspec.convert(given, ImportOptions)
    with (
        inbox.local_copy(upload.stored_as, upload.name) as path,
        reading(path, upload.name, options, lease.progress) as read,
    ):
        lease.progress("Storing", 0, None)
        # Once ahead of the lock, so that other writers do not wait for the copying.
        keep_files(read.bundle)
        with write_transaction():
            lease.finish()
            parts = read.store_in(upload, options)
            unseen_strikes = not options.strikes and any(run.corrections.strikes for run in read.submissions)
            if publish and not unseen_strikes and not any(preview_of(part).blockers for part in parts):
                publish_parts(upload)
            Upload.objects.filter(pk=upload_id).update(stored_as="")
            keep_files(read.bundle)
            inbox.drop(upload.stored_as)


def options_of(part: UploadPart) -> ImportOptions:
    return msgspec.convert(part.options, ImportOptions)


def preview_of(part: UploadPart) -> Preview:
    try:
        if part.draft_id is not None:
            return preview(part.draft_id, options_of(part))
    except Revision.DoesNotExist:
        # Someone else has just published or discarded it.
        pass
    return Preview(None, part.warnings, run_id=part.run_id)


def set_options(part: UploadPart, options: ImportOptions) -> None:
    part.options = msgspec.to_builtins(options)
    UploadPart.objects.filter(pk=part.pk).update(options=part.options)


def add_options(upload: Upload, values: dict[str, Any]) -> None:
    parts = _drafts(upload)
    check_fits(ImportOptions.of(values), len(parts))
    for part in parts:
        set_options(
            part, options_of(part).edited({key: value for key, value in values.items() if value != ""})
        )


def publish_parts(upload: Upload, only: UploadPart | None = None) -> None:
    """All or nothing. Publishing twice is publishing once."""
    with write_transaction():
        problems = ProblemCollector()
        for part in _drafts(upload):
            if part.draft and only in (None, part):
                with problems.collecting():
                    listing, report = part.draft.files_blob, publish_and_report(part.draft, options_of(part))
                    if report.needs_replace_to_go_back:
                        raise LeaderboardError(report.already_there)
                    published = {"draft": None, "run": report.placement.run_id, "warnings": report.warnings}
                    UploadPart.objects.filter(pk=part.pk).update(**published)
                    release_files([listing] if report.placement.twin else [])
        problems.raise_any()


def _drafts(upload: Upload) -> list[UploadPart]:
    current = Upload.objects.with_state().filter(pk=upload.pk).first()
    if current is None or current.state not in (UploadState.READY, UploadState.PUBLISHED):
        raise LeaderboardError(
            f"This upload cannot be published: it is {current.state if current else 'gone'}."
        )
    return [part for part in current.parts.all() if not part.published]


def retry(upload: Upload) -> None:
    if upload.job is None:
        raise LeaderboardError("Only what has failed can be tried again.")
    job_queue.retry(upload.job)


def discard(upload: Upload) -> None:
    """With its drafts and its file. What it published stays. A worker that is checking it drops its work."""
    with write_transaction():
        if (current := Upload.objects.filter(pk=upload.pk).first()) is None:
            return
        drafts = Revision.objects.filter(run=None, pk__in=current.parts.values("draft"))
        release_files(drafts.values_list("files_blob", flat=True))
        drafts.delete()
        inbox.drop(current.stored_as)
        Upload.objects.filter(pk=upload.pk).delete()
        if current.job_id:
            Job.objects.filter(pk=current.job_id).delete()

"""Receives an upload, checks it in a job, previews it, and then publishes or discards it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from leaderboard.actions.stored_files import delete_unused_files_on_commit, save_files
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.submission import Submission
from leaderboard.importing import inbox, publishing, team_drafts
from leaderboard.importing.drafts import Draft, build_draft, load_drafts, save_draft
from leaderboard.importing.known_runs import KnownRuns
from leaderboard.importing.placement import Placement, place
from leaderboard.importing.planning import ImportPlan, plan_imports
from leaderboard.importing.previews import Preview, preview_drafts
from leaderboard.importing.reading import check_id_names_one_run, parsed_files
from leaderboard.jobs import job_queue
from leaderboard.jobs.leases import Lease
from leaderboard.models import Job, Revision, Team, Upload, UploadPart
from leaderboard.models.uploads import MAX_UPLOAD_NAME_LENGTH, UploadState

_CHECK_JOB = "check_upload"


def receive(file: "UploadedFile[bytes]", user: Any, options: ImportOptions, publish: bool = False) -> Upload:
    """Stores a file that came over HTTP, and queues the job that checks it."""
    name, stored_as = inbox.put(file)
    return receive_stored(name, stored_as, user, options, publish)


def _team_of(user: Any) -> Team | None:
    return Team.objects.of(user) if user else None


def receive_stored(
    name: str, stored_as: str, user: Any, options: ImportOptions, publish: bool = False
) -> Upload:
    """Makes an upload of a file that `inbox.put` has stored, and queues the job that checks it."""
    with transaction.atomic():
        upload = Upload.objects.create(name=name, user=user, team=_team_of(user), stored_as=stored_as)
        upload.job = job_queue.enqueue(
            _CHECK_JOB, team=upload.team, upload_id=upload.pk, given=options.to_json(), publish=publish
        )
        upload.save()
    return upload


def check(lease: Lease, upload_id: int, given: dict[str, Any], publish: bool) -> None:
    """The job that turns an uploaded file into drafts. `given` holds the upload's options as JSON.

    With `publish`, the drafts are published too, except in two cases. One is that a draft has a blocker: a
    problem that forbids publishing it. The other is that the files list tests to strike, in corrections.json,
    and the options do not say whether to apply those strikes.
    """
    upload = Upload.objects.get(pk=upload_id)
    options = ImportOptions.from_json(given)
    is_from_team = upload.team is not None
    with (
        inbox.local_copy(upload.stored_as, upload.name) as path,
        parsed_files(path, upload.name, options, lease.progress, public_tasks_only=is_from_team) as files,
    ):
        if is_from_team:
            team_drafts.check_submissions(files.submissions)
        lease.progress("Storing", 0, None)
        files.repair_stored_files()
        # The files are copied into storage before the write lock is taken, so that the copying does not hold
        # up other writers.
        save_files(files.bundle)
        with write_transaction():
            lease.finish()
            origin = Revision.Origin.TEAM if is_from_team else Revision.Origin.IMPORT
            _add_parts(upload, files.build_drafts(origin), options)
            carries_strikes = any(submission.corrections.strikes for submission in files.submissions)
            strikes_are_undecided = carries_strikes and not options.strikes
            if publish and not strikes_are_undecided:
                publish_unless_blocked(upload)
            Upload.objects.filter(pk=upload_id).update(stored_as="")
            # Equal files are stored only once. Since the first `save_files`, someone may have deleted another
            # run that had one of these files, and the file with it. This second call puts such a file back.
            save_files(files.bundle)
            inbox.drop(upload.stored_as)


def create_upload(
    name: str, drafts: Sequence[Draft], options: ImportOptions, user: Any = None, team: Team | None = None
) -> Upload:
    """Saves drafts that are already built as an upload. No job has to read it, so it is ready at once."""
    upload = Upload.objects.create(name=name[:MAX_UPLOAD_NAME_LENGTH], user=user, team=team)
    _add_parts(upload, drafts, options)
    return upload


def create_headline_upload(submission: Submission, user: Any) -> Upload:
    """Makes an upload of a headline run, whose totals an admin has typed into a form."""
    with write_transaction():
        draft = build_draft(submission, Revision.Origin.IMPORT)
        return create_upload(f"Typed in: {submission.manifest.model}", [draft], ImportOptions(), user)


def _add_parts(upload: Upload, drafts: Sequence[Draft], options: ImportOptions) -> None:
    for draft in drafts:
        save_draft(draft)
        part = UploadPart(upload=upload, draft=draft.revision)
        part.import_options = team_drafts.with_team_rules(upload.team, options) if upload.team else options
        part.save()
        if upload.team:
            team_drafts.record_uploaded_run(upload.team, part)


def unpublished_parts(upload: Upload) -> list[UploadPart]:
    """Loads the upload's unpublished parts. It raises if the upload is gone, or its check has not passed."""
    stored_upload = Upload.objects.with_state().filter(pk=upload.pk).first()
    if stored_upload is None:
        raise LeaderboardError("This upload cannot be published: it is gone.")
    if stored_upload.state not in (UploadState.READY, UploadState.PUBLISHED):
        raise LeaderboardError(f"This upload cannot be published: it is {stored_upload.state}.")
    return [part for part in stored_upload.parts.all() if not part.published]


def add_options(parts: Sequence[UploadPart], values: Mapping[str, Any]) -> None:
    """Overrides each part's options with the values that are not blank, without saving the parts."""
    check_id_names_one_run(ImportOptions.from_values(values), run_count=len(parts))
    stated_values = {name: value for name, value in values.items() if value != ""}
    for part in parts:
        options = part.import_options
        if part.upload.team and stated_values.get("id", options.id) != options.id:
            # The run id of a team's draft is being changed. If the team set `replace`, it meant to replace
            # its own run with the old id. The option is cleared, so that a run with the new id is not lost.
            options = options.edited({"replace": False})
        part.import_options = options.edited(stated_values)


def save_options(parts: Sequence[UploadPart]) -> None:
    UploadPart.objects.bulk_update(parts, ["options"])


def preview_parts(parts: Sequence[UploadPart]) -> list[Preview]:
    """Returns a preview of each part.

    Load the parts and call this inside one `consistent_read` or transaction, so that nobody can publish or
    discard a draft in between.
    """
    unpublished = [part for part in parts if not part.published]
    previews = dict(zip(unpublished, preview_drafts(_drafts_and_options(unpublished)), strict=True))
    for part in parts:
        if part.published:
            previews[part] = Preview(run_id=part.run_id, warnings=part.warnings_at_publication)
    return [_with_team_checks(part, previews[part]) for part in parts]


def _with_team_checks(part: UploadPart, preview: Preview) -> Preview:
    if preview.plan is None or part.upload.team is None:
        return preview
    plan = team_drafts.with_team_checks(part, preview.plan)
    blockers = [plan.blocker] if plan.blocker else preview.blockers
    return replace(preview, plan=plan, blockers=blockers, warnings=plan.warnings)


def place_parts(parts: Sequence[UploadPart]) -> dict[UploadPart, Placement | None]:
    """Returns the run, configuration and board that each unpublished part would get if published alone.

    A part maps to None if those cannot be worked out, as when its options name a board that does not exist.
    """
    known_runs = KnownRuns()
    placements: dict[UploadPart, Placement | None] = {}
    for part, (draft, options) in zip(parts, _drafts_and_options(parts), strict=True):
        try:
            placements[part] = place(draft, options, known_runs)
        except LeaderboardError:
            placements[part] = None
    return placements


def plan_parts_even_if_blocked(parts: Sequence[UploadPart]) -> list[ImportPlan]:
    """Returns the plans for publishing these unpublished parts together, including plans with a blocker.

    It raises only if a part's run, configuration or board cannot be worked out.
    """
    plans = plan_imports(_drafts_and_options(parts))
    return [team_drafts.with_team_checks(part, plan) for part, plan in zip(parts, plans, strict=True)]


def plan_parts(parts: Sequence[UploadPart]) -> list[ImportPlan]:
    """Returns the plans for publishing these unpublished parts together. It raises if any has a blocker."""
    plans = plan_parts_even_if_blocked(parts)
    publishing.check_publishable(plans)
    return plans


def _drafts_and_options(parts: Sequence[UploadPart]) -> list[tuple[Draft, ImportOptions]]:
    drafts = load_drafts([part.draft_id for part in parts if part.draft_id])
    return [
        (drafts[part.draft_id], team_drafts.options_to_publish_with(part)) for part in parts if part.draft_id
    ]


def publish_planned(parts: Sequence[UploadPart], plans: Sequence[ImportPlan]) -> None:
    """Publishes each part by its plan. Call it in the write transaction that made the plans."""
    publishing.publish(plans)
    for part, plan in zip(parts, plans, strict=True):
        team_drafts.record_publication(part, plan)
        part.draft = None
        part.run = plan.run
        part.warnings_at_publication = plan.warnings
        part.save()


def publish_parts(upload: Upload) -> None:
    """Publishes all of an upload's drafts, or none. Publishing it a second time changes nothing."""
    with write_transaction():
        parts = unpublished_parts(upload)
        publish_planned(parts, plan_parts(parts))


def publish_unless_blocked(upload: Upload) -> None:
    """Publishes all of an upload's drafts. If one is blocked, it publishes none and raises no error.

    The upload's preview then shows the blocker.
    """
    with write_transaction():
        parts = unpublished_parts(upload)
        try:
            plans = plan_parts(parts)
        except LeaderboardError:
            return
        publish_planned(parts, plans)


def retry(upload: Upload) -> None:
    """Queues the check of a failed upload again."""
    if upload.job is None:
        raise LeaderboardError("Only what has failed can be tried again.")
    job_queue.retry(upload.job)


def discard(upload: Upload) -> None:
    """Deletes an upload with its drafts and its file. The runs that it has published stay."""
    with write_transaction():
        stored_upload = Upload.objects.filter(pk=upload.pk).first()
        if stored_upload is None:
            return
        discard_drafts(stored_upload)
        inbox.drop(stored_upload.stored_as)
        Upload.objects.filter(pk=upload.pk).delete()
        if stored_upload.job_id:
            # Deleting the job ends the lease of any worker that is checking the upload, so it saves no draft.
            Job.objects.filter(pk=stored_upload.job_id).delete()


@write_transaction()
def discard_drafts(upload: Upload) -> None:
    """Deletes an upload's unpublished parts, with their drafts."""
    parts = UploadPart.objects.filter(upload=upload).exclude(draft=None)
    drafts = Revision.objects.filter(run=None, pk__in=list(parts.values_list("draft", flat=True)))
    delete_unused_files_on_commit(drafts.values_list("files_blob", flat=True))
    parts.delete()
    drafts.delete()

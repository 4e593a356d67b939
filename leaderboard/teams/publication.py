"""Describes a team's draft, asks for its publication, and takes back or returns that request."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db.models import F

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import one_line
from leaderboard.formats.corrections import MAX_REASON_LENGTH
from leaderboard.importing import team_drafts, uploads
from leaderboard.models import PublicationRequest, Revision, Team, Upload, UploadPart
from leaderboard.models.fields import Viewer
from leaderboard.queries.draft_options import waiting_request
from leaderboard.queries.lookups import find_upload_part
from leaderboard.teams.attestations import attestation_problems
from leaderboard.teams.checklists import checklist_of

_FROZEN = "You have asked for this run to be published, so it cannot change. Take the request back first."


def find_team_draft(viewer: Viewer, part_id: int) -> UploadPart:
    """Returns a team's unpublished part that the viewer may see."""
    part = find_upload_part(viewer, part_id)
    if part.upload.team is None:
        raise LeaderboardError("This is an admin's upload, which needs no request.")
    if part.published:
        raise LeaderboardError("This run is already published.")
    return part


def _own_draft(viewer: Viewer, part_id: int) -> tuple[Team, UploadPart]:
    part = find_team_draft(viewer, part_id)
    team = Team.objects.of(viewer)
    if team is None:
        raise LeaderboardError("Only the team that uploaded a draft may do this.")
    return team, part


@write_transaction()
def describe(viewer: Viewer, part_id: int, values: Mapping[str, Any]) -> None:
    """Sets these of the draft's options. A blank value clears what the files say."""
    team, part = _own_draft(viewer, part_id)
    request = waiting_request(part)
    if request:
        # A script may send its request twice, with the same edits.
        if request.import_options.edited(values) == request.import_options:
            return
        raise LeaderboardError(_FROZEN)
    options = part.import_options.edited(values)
    team_drafts.check_options(team, options)
    if options.board != part.import_options.board:
        # A verification covered only the tasks of the earlier board.
        Revision.objects.filter(pk=part.draft_id or 0).update(evidence=F("imported_evidence"))
    part.import_options = team_drafts.with_team_rules(team, options)
    uploads.save_options([part])
    team_drafts.count_uploaded_run(team, part)


@write_transaction()
def ask(user: Any, part_id: int, attested: Collection[str]) -> None:
    """Freezes the draft and puts it in the admins' queue. Asking again while it waits changes nothing."""
    team, part = _own_draft(user, part_id)
    checklist = checklist_of(part)
    if checklist.is_frozen:
        return
    team_drafts.check_options(team, part.import_options)
    if checklist.feedback_calls:
        # The site knows of this feedback, so the run is marked whatever the team states.
        attested = set(attested) - {"no_tests"}
    problems = checklist.missing + attestation_problems(checklist.manifest, attested)
    if problems:
        raise LeaderboardError(*problems)
    assert checklist.summary is not None
    assert checklist.summary.run.draft is not None
    replaced_run_id = checklist.summary.run.draft.replaced_run_id
    # The id and the board are made explicit. Otherwise files that the site already has would go to their run.
    part.import_options = part.import_options.edited(
        {
            "id": replaced_run_id or checklist.run_id,
            "board": checklist.summary.board.slug,
            "replace": replaced_run_id is not None,
        }
    )
    uploads.save_options([part])
    team_drafts.count_uploaded_run(team, part)
    PublicationRequest.objects.filter(part=part).delete()
    PublicationRequest.objects.create(
        part=part,
        user=user,
        options=part.options,
        attestations=sorted(attested),
        feedback_calls=checklist.feedback_calls,
    )


@write_transaction()
def take_back(viewer: Viewer, part_id: int) -> None:
    """Takes a waiting request out of the queue, if there is one."""
    _, part = _own_draft(viewer, part_id)
    request = waiting_request(part)
    if request:
        _undo_admins_edits(part, request)
        request.delete()


@write_transaction()
def return_to_team(admin: Viewer, part_id: int, reason: str) -> None:
    """Declines a waiting request. The team sees the reason, and may ask again."""
    part = find_team_draft(admin, part_id)
    reason = one_line(reason)
    if not reason or len(reason) > MAX_REASON_LENGTH:
        raise LeaderboardError(f"Give a reason, of at most {MAX_REASON_LENGTH:,} characters.", field="reason")
    request = waiting_request(part)
    if request is None:
        raise LeaderboardError("No request to publish this draft is waiting.")
    _undo_admins_edits(part, request)
    request.state = PublicationRequest.State.RETURNED
    request.reason = reason
    request.save()


def _undo_admins_edits(part: UploadPart, request: PublicationRequest) -> None:
    """Gives the draft the options that were sent, because an admin's may name what the team cannot see."""
    part.options = request.options
    uploads.save_options([part])


def check_not_frozen(upload: Upload) -> None:
    if PublicationRequest.objects.waiting().filter(part__upload=upload).exists():
        raise LeaderboardError(_FROZEN)


@write_transaction()
def discard(viewer: Viewer, upload: Upload) -> None:
    """Discards an upload that the viewer may see. A team must first take back its waiting requests.

    A team cannot discard a published part, because that would erase what it attested.
    """
    if viewer.is_staff:
        uploads.discard(upload)
        return
    check_not_frozen(upload)
    parts = UploadPart.objects.filter(upload=upload)
    if not parts.filter(draft=None).exists():
        uploads.discard(upload)
    elif parts.exclude(draft=None).exists():
        uploads.discard_drafts(upload)
    else:
        raise LeaderboardError("This upload is published, so only an admin can discard it.")

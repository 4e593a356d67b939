"""Lets a team edit its draft, ask for its publication and take that back, and lets an admin decline.

While a request for its publication waits for an admin, a draft cannot be changed by its team.
"""

from collections.abc import Collection, Mapping
from typing import Any

from django.db.models import F

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import one_line
from leaderboard.formats.corrections import MAX_REASON_LENGTH
from leaderboard.importing import team_drafts, uploads
from leaderboard.models import Board, PublicationRequest, Revision, Team, Upload, UploadPart
from leaderboard.models.fields import Viewer
from leaderboard.queries.draft_options import waiting_request
from leaderboard.queries.drafts import draft_as_run
from leaderboard.queries.lookups import find_upload_part
from leaderboard.teams.attestations import attestation_problems
from leaderboard.teams.checklists import checklist_of

_REQUEST_WAITING_MESSAGE = (
    "You have asked for this run to be published, so it cannot change. Take the request back first."
)


def find_team_draft(viewer: Viewer, part_id: int) -> UploadPart:
    """Returns the UploadPart with this id, if it is a team's unpublished draft that the viewer may see."""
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
def edit_draft(viewer: Viewer, part_id: int, values: Mapping[str, Any]) -> None:
    """Edits the draft's import options, such as its model or board. Only those in `values` change.

    A blank value for a field of the manifest clears it, even if the uploaded files gave it a value.
    """
    team, part = _own_draft(viewer, part_id)
    request = waiting_request(part)
    if request:
        # A script may repeat the API call that edits the draft and asks for publication. So edits that change
        # nothing are accepted, although the request is waiting.
        if request.import_options.edited(values) == request.import_options:
            return
        raise LeaderboardError(_REQUEST_WAITING_MESSAGE)
    options = part.import_options.edited(values)
    team_drafts.check_options(team, options)
    earlier_board = _board_of(viewer, part)
    part.import_options = team_drafts.with_team_rules(team, options)
    if _board_of(viewer, part) != earlier_board:
        # Any verification covered only the tasks of the earlier board, so the draft's level of evidence goes
        # back to what it was at import.
        Revision.objects.filter(pk=part.draft_id or 0).update(evidence=F("imported_evidence"))
    uploads.save_options([part])
    team_drafts.record_uploaded_run(team, part)


def _board_of(viewer: Viewer, part: UploadPart) -> Board | None:
    """Returns the board that a draft is for. If it names none, that may be the board of a run it replaces."""
    run = draft_as_run(viewer, part, part.run_id_as_draft)
    return run.board if run else None


@write_transaction()
def save_ticked_attestations(viewer: Viewer, part_id: int, ticked: Collection[str]) -> None:
    """Remembers which attestations are ticked on the draft's form, so that they are ticked when it reopens.

    A saved tick commits the team to nothing. The team makes its attestations in `request_publication`.
    """
    _, part = _own_draft(viewer, part_id)
    part.ticked_attestations = sorted(ticked)
    part.save(update_fields=["ticked_attestations"])


@write_transaction()
def request_publication(user: Any, part_id: int, attested: Collection[str]) -> None:
    """Puts the draft in the admins' queue. Asking again while it waits changes nothing.

    `attested` has the names of the attestations that the team makes, such as `no_tests`.
    """
    team, part = _own_draft(user, part_id)
    checklist = checklist_of(part)
    if checklist.has_waiting_request:
        return
    team_drafts.check_options(team, part.import_options)
    if checklist.feedback_call_count:
        # This site has given the team feedback from the tests. So the run is shown as having had test
        # feedback, and the team's statement that it had no access to the tests is dropped.
        attested = set(attested) - {"no_tests"}
    problems = checklist.missing + attestation_problems(checklist.manifest, attested)
    if problems:
        raise LeaderboardError(*problems)
    assert checklist.summary is not None
    assert checklist.summary.run.draft is not None
    replaced_run_id = checklist.summary.run.draft.replaced_run_id
    # The run id and the board that the team's checklist showed are written into the options. If the options
    # had no id, and some existing run had the same files, publishing would update that run instead.
    part.import_options = part.import_options.edited(
        {
            "id": replaced_run_id or checklist.run_id,
            "board": checklist.summary.board.slug,
            "replace": replaced_run_id is not None,
        }
    )
    uploads.save_options([part])
    team_drafts.record_uploaded_run(team, part)
    PublicationRequest.objects.filter(part=part).delete()
    PublicationRequest.objects.create(
        part=part,
        user=user,
        options=part.options,
        attestations=sorted(attested),
        feedback_calls=checklist.feedback_call_count,
    )


@write_transaction()
def cancel_request(viewer: Viewer, part_id: int) -> None:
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
    """Resets the draft's options to those that the team sent with its request.

    An admin may have edited them since, and may have named a board or a run that the team cannot see.
    """
    part.options = request.options
    uploads.save_options([part])


def check_no_waiting_request(upload: Upload) -> None:
    if PublicationRequest.objects.waiting().filter(part__upload=upload).exists():
        raise LeaderboardError(_REQUEST_WAITING_MESSAGE)


@write_transaction()
def discard(viewer: Viewer, upload: Upload) -> None:
    """Discards an upload that the viewer may see. A team must first take back its waiting requests.

    A team cannot discard a published part, because that would erase what it attested.
    """
    if viewer.is_staff:
        uploads.discard(upload)
        return
    check_no_waiting_request(upload)
    parts = UploadPart.objects.filter(upload=upload)
    if not parts.filter(draft=None).exists():
        uploads.discard(upload)
    elif parts.exclude(draft=None).exists():
        uploads.discard_drafts(upload)
    else:
        raise LeaderboardError("This upload is published, so only an admin can discard it.")

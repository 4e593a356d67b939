"""Gathers what the staff pages show about teams' requests to publish their drafts."""

from typing import Any, NamedTuple

from leaderboard.formats.corrections import MAX_REASON_LENGTH
from leaderboard.importing import uploads
from leaderboard.importing.previews import Preview
from leaderboard.models import PublicationRequest, Upload, UploadPart
from leaderboard.queries.review.findings import TaskReview
from leaderboard.teams.attestations import ATTESTATIONS
from leaderboard.teams.checklists import checklist_of
from leaderboard.web.staff.form_tokens import Subject


class QueuedRequest(NamedTuple):
    request: PublicationRequest
    preview: Preview
    # This is the number of the draft's tasks on which a conduct finding still waits for an admin's verdict.
    open_task_count: int


def queued_requests(open_reviews: list[TaskReview]) -> list[QueuedRequest]:
    """Returns the requests to publish that wait for an admin, with the oldest first.

    `open_reviews` has an item for each task, of any run or draft, whose findings still need a verdict.
    """
    requests = list(PublicationRequest.objects.waiting().select_related("part__upload__team", "part__draft"))
    previews = uploads.preview_parts([request.part for request in requests]) if requests else []
    # A revision's id is in this list once for each of its tasks that has findings without a verdict.
    revision_ids_of_open_reviews = [review.candidate.revision.pk for review in open_reviews]
    return [
        QueuedRequest(
            request=request,
            preview=preview,
            open_task_count=revision_ids_of_open_reviews.count(request.part.draft_id or 0),
        )
        for request, preview in zip(requests, previews, strict=True)
    ]


def subject_of_requests(upload: Upload) -> Subject:
    """Returns the ids of the upload's waiting requests, which the page's form must still match when posted.

    This keeps an admin from answering a request that the team made after the page was shown.
    """
    if upload.team_id is None:
        return {}
    waiting = PublicationRequest.objects.waiting().filter(part__upload=upload)
    return {"requests": list(waiting.values_list("pk", flat=True))}


def publication_request_context(part: UploadPart) -> dict[str, Any]:
    """Returns what `staff/request.html` needs for a team's draft."""
    return {
        "checklist": checklist_of(part),
        "attestations": ATTESTATIONS,
        "max_reason_length": MAX_REASON_LENGTH,
    }

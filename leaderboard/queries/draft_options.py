"""Works out the options that a team's draft has, given its request for publication and its test feedback."""

from collections.abc import Iterable

from leaderboard.formats.import_options import ImportOptions
from leaderboard.models import PublicationRequest, QuotaUse, Team, Upload, UploadPart


def waiting_request(part: UploadPart) -> PublicationRequest | None:
    return PublicationRequest.objects.waiting().filter(part=part).first()


def options_for_staff(part: UploadPart) -> ImportOptions:
    """Returns an unpublished part's options, with any edits that an admin has made to a waiting request."""
    return _with_feedback_mark(part, part.import_options)


def options_for_team(part: UploadPart) -> ImportOptions:
    """Returns an unpublished part's options as its team and a link's holder see them.

    While a request waits, they are those that were sent, because an admin's edits may name hidden things.
    """
    request = waiting_request(part)
    return _with_feedback_mark(part, request.import_options if request else part.import_options)


def _with_feedback_mark(part: UploadPart, options: ImportOptions) -> ImportOptions:
    return options.edited({"test_feedback": True}) if feedback_calls_for(part) else options


def feedback_calls_for(part: UploadPart) -> int:
    """Counts the team's feedback calls on the draft's tasks. A request fixes the number while it waits."""
    team = part.upload.team
    if team is None or part.draft is None:
        return 0
    request = waiting_request(part)
    if request:
        return request.feedback_calls
    scored_tasks = part.draft.results.exclude(score=None).values_list("task", flat=True)
    return feedback_calls(team, scored_tasks, upload=part.upload)


def feedback_calls(team: Team, task_ids: Iterable[str], *, upload: Upload | None = None) -> int:
    """Counts how often this site has tested a solution of the team's to one of these tasks.

    Each task of an evaluation counts, since its result tells the team as much as a feedback call does. Pass
    the upload in question to leave out the evaluation that made it, which came after its solutions.
    """
    kinds = [QuotaUse.Kind.FEEDBACK, QuotaUse.Kind.EVALUATED_TASK]
    uses = QuotaUse.objects.filter(team=team, kind__in=kinds, task_id__in=list(task_ids))
    if upload:
        uses = uses.exclude(upload=upload)
    return uses.count()

"""Works out the import options that apply to a team's draft, which can differ from the stored ones.

While a request for publication waits, the team sees the options that it sent. If this site has tested the
team's solutions to the draft's tasks, the options also state that the run had test feedback.
"""

from collections.abc import Iterable

from leaderboard.formats.import_options import ImportOptions
from leaderboard.models import PublicationRequest, QuotaUse, Team, Upload, UploadPart


def waiting_request(part: UploadPart) -> PublicationRequest | None:
    return PublicationRequest.objects.waiting().filter(part=part).first()


def options_for_staff(part: UploadPart) -> ImportOptions:
    """Returns an unpublished part's options, with any edits that an admin has made to a waiting request."""
    return _with_test_feedback_stated(part, part.import_options)


def options_for_team(part: UploadPart) -> ImportOptions:
    """Returns an unpublished part's options as its team, or anyone with its share link, sees them.

    While a request for publication waits, these are the options that the team sent with it. An admin's later
    edits are left out, because they may name something that only staff see, such as a hidden board.
    """
    request = waiting_request(part)
    return _with_test_feedback_stated(part, request.import_options if request else part.import_options)


def _with_test_feedback_stated(part: UploadPart, options: ImportOptions) -> ImportOptions:
    return options.edited({"test_feedback": True}) if count_feedback_calls_of_draft(part) else options


def count_feedback_calls_of_draft(part: UploadPart) -> int:
    """Counts the team's feedback calls on the draft's tasks.

    While a request for publication waits, this returns the count that is stored with that request.
    """
    team = part.upload.team
    if team is None or part.draft is None:
        return 0
    request = waiting_request(part)
    if request:
        return request.feedback_calls
    scored_tasks = part.draft.results.exclude(score=None).values_list("task", flat=True)
    return count_feedback_calls(team, scored_tasks, upload=part.upload)


def count_feedback_calls(team: Team, task_ids: Iterable[str], *, upload: Upload | None = None) -> int:
    """Counts how often this site has tested a solution of the team's to one of these tasks.

    Each task of an evaluation counts, since its result tells the team as much as a feedback call does. Pass
    `upload` to leave out the evaluation that produced that upload. Its solutions were already written by
    then, so that evaluation cannot have helped them.
    """
    kinds = [QuotaUse.Kind.FEEDBACK, QuotaUse.Kind.EVALUATED_TASK]
    uses = QuotaUse.objects.filter(team=team, kind__in=kinds, task_id__in=list(task_ids))
    if upload:
        uses = uses.exclude(upload=upload)
    return uses.count()

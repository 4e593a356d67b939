"""Decides what teams may learn from a task's tests, and finds their feedback calls."""

from uuid import UUID

from leaderboard.models import Board, Team
from leaderboard.models.fields import Viewer
from leaderboard.queries.lookups import NotFoundError
from scoring.models import Feedback


def feedback_level(task_id: str) -> Board.Feedback:
    """Returns how much a team may learn from the task's tests.

    If several public boards have the task, the most generous one decides, because the task's tests are the
    same on all of them.
    """
    levels = set(Board.objects.filter(public=True, tasks=task_id).values_list("feedback", flat=True))
    for level in (Board.Feedback.MESSAGES, Board.Feedback.COUNTS):
        if level in levels:
            return level
    return Board.Feedback.OFF


def find_feedback(viewer: Viewer, feedback_id: UUID) -> Feedback:
    """Returns the feedback, if the viewer may see it. Staff see all, and a submitter sees their team's."""
    calls = Feedback.objects.select_related("job", "team").filter(pk=feedback_id)
    if not viewer.is_staff:
        calls = calls.filter(team=Team.objects.of(viewer))
    feedback = calls.first()
    if feedback is None:
        raise NotFoundError(f"There is no feedback {feedback_id}.")
    return feedback

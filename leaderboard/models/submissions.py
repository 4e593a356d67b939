"""Defines a team's requests for publication, and the record of the runs that it has uploaded."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from leaderboard.models.boards import Board
from leaderboard.models.teams import Team
from leaderboard.models.uploads import UploadPart, WithImportOptions


class PublicationRequestQuerySet(models.QuerySet["PublicationRequest"]):
    def waiting(self) -> "PublicationRequestQuerySet":
        return self.filter(state=PublicationRequest.State.WAITING)


class PublicationRequest(WithImportOptions):
    """A team's latest request to publish one draft.

    Its `options` are the draft's import options as the team sent them, without any later edits by an admin.
    """

    class State(models.TextChoices):
        WAITING = "waiting"
        # An admin sent the request back to the team, with a reason, instead of publishing the draft.
        RETURNED = "returned"
        PUBLISHED = "published"

    part = models.OneToOneField(UploadPart, models.CASCADE, related_name="request")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=20, choices=State, default=State.WAITING)
    # An attestation is a statement about its run that the team confirms. This field lists the names of those
    # that the team confirmed, and `teams/attestations.py` defines them.
    attestations = models.JSONField(default=list)
    # This counts how often the team had asked this site for test feedback on the draft's tasks.
    feedback_calls = models.PositiveIntegerField(default=0)
    # An admin who returns the request gives this reason to the team.
    reason = models.TextField(blank=True)

    objects = PublicationRequestQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Request to publish {self.part}"

    @property
    def is_waiting(self) -> bool:
        return self.state == self.State.WAITING


class UploadedRunQuerySet(models.QuerySet["UploadedRun"]):
    def record(self, team: Team, part: UploadPart, board: Board) -> None:
        """Records that the team uploaded the part's draft for the board. A repeated call changes nothing."""
        uploaded_run, _ = self.get_or_create(team=team, part=part)
        uploaded_run.boards.add(board)

    def count_for(self, team: Team, board: Board) -> int:
        """Counts the runs that the team uploaded for the board, or for any board that it borrows from."""
        is_shown_there = models.Q(boards=board) | models.Q(boards__in=Board.objects.supersets_of(board))
        return self.filter(is_shown_there, team=team).distinct().count()


class UploadedRun(models.Model):
    """Records that a team had a draft. The row stays if the draft is discarded.

    The count of a team's uploads therefore includes every attempt, and not only those that it kept.
    """

    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    part = models.OneToOneField(UploadPart, models.SET_NULL, null=True, related_name="+")
    # A team can change its draft's board, so this holds every board that the draft has ever been meant for.
    boards = models.ManyToManyField(Board, related_name="+")

    objects = UploadedRunQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Uploaded run {self.pk} of {self.team_id}"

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
    """A team's latest request to publish one draft. Its `options` are those that were sent."""

    class State(models.TextChoices):
        WAITING = "waiting"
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
    def count_for(self, team: Team, board: Board) -> int:
        """Counts the runs that the team uploaded for the board, or for any board that it borrows from."""
        is_shown_there = models.Q(board=board) | models.Q(board__in=Board.objects.supersets_of(board))
        return self.filter(is_shown_there, team=team).values("part_number").distinct().count()


class UploadedRun(models.Model):
    """Records that a team had a draft for a board. The row stays if the draft is discarded.

    The count of a team's uploads therefore includes every attempt, and not only those that it kept.
    """

    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    board = models.ForeignKey(Board, models.CASCADE, related_name="+")
    # This is the id of the upload's part, which may have been discarded since.
    part_number = models.PositiveBigIntegerField()

    objects = UploadedRunQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["board", "part_number"], name="one_count_a_draft")]

    def __str__(self) -> str:
        return f"Draft {self.part_number} of {self.team_id} for {self.board_id}"

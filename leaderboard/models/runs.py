"""Defines runs, and which of them each viewer and each board sees."""

from django.db import models
from django.db.models import Q
from django.urls import reverse

from leaderboard.core.evidence import Evidence
from leaderboard.models.boards import Board
from leaderboard.models.configurations import Configuration
from leaderboard.models.fields import Viewer, validate_id


class RunQuerySet(models.QuerySet["Run"]):
    def public(self) -> "RunQuerySet":
        return self.filter(withdrawn=False, board__public=True)

    def visible_to(self, viewer: Viewer) -> "RunQuerySet":
        return self if viewer.is_staff else self.public()

    def known_as(self, run_id: str) -> "RunQuerySet":
        """Returns the run that has this id or once had it, if there is one."""
        return self.filter(Q(pk=run_id) | Q(pk__in=FormerRunId.objects.filter(pk=run_id).values("run")))

    def shown_on(self, board: Board) -> "RunQuerySet":
        """Returns the runs that a board shows to every viewer: its own, and those that it borrows.

        It borrows from larger boards, but only runs with task scores, which can be scored on fewer tasks.
        """
        is_on_larger_board = Q(board__in=Board.objects.supersets_of(board))
        has_task_scores = ~Q(revision__evidence=Evidence.HEADLINE)
        return self.filter(Q(board=board) | (is_on_larger_board & has_task_scores), withdrawn=False)

    def with_related_rows(self) -> "RunQuerySet":
        """Loads each run's board, configuration and revision too, without the revision's large columns."""
        return self.select_related("board", "configuration", "revision__headline").defer(
            "revision__corrections_data", "revision__warnings"
        )


class Run(models.Model):
    """One published attempt by a configuration at a board's tasks.

    Its results are those of its current revision. Importing it again adds a revision, and keeps the old ones.
    """

    id = models.CharField(primary_key=True, max_length=200, validators=[validate_id])
    configuration = models.ForeignKey(Configuration, models.PROTECT, related_name="runs")
    board = models.ForeignKey(Board, models.PROTECT, related_name="runs")
    revision = models.OneToOneField("leaderboard.Revision", models.RESTRICT, related_name="published_as")
    withdrawn = models.BooleanField(default=False)
    withdrawal_reason = models.TextField(blank=True)
    # A run is pinned when an admin chose its revision, and a sync then leaves that revision in place.
    pinned = models.BooleanField(default=False)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.id

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.id])

    @property
    def evidence(self) -> Evidence:
        return self.revision.evidence_level

    @property
    def simulated(self) -> bool:
        return self.board.simulated

    def all_ids(self) -> list[str]:
        """Returns the run's id, and then the ids that it had before."""
        return [self.id, *self.former_ids.values_list("id", flat=True)]


class FormerRunId(models.Model):
    """An id that a run once had. It still leads to that run, so no other run may take it."""

    id = models.CharField(primary_key=True, max_length=200)
    run = models.ForeignKey(Run, models.CASCADE, related_name="former_ids")

    def __str__(self) -> str:
        return self.id

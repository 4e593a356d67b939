"""Defines runs, and which of them each viewer and each board sees."""

from dataclasses import dataclass
from typing import Any

from django.db import models
from django.db.models import Q
from django.urls import reverse

from leaderboard.core.evidence import Evidence
from leaderboard.models.boards import Board
from leaderboard.models.configurations import Configuration
from leaderboard.models.fields import Viewer, validate_id
from leaderboard.models.teams import Team


class RunQuerySet(models.QuerySet["Run"]):
    def public(self) -> "RunQuerySet":
        return self.filter(withdrawn=False, board__public=True)

    def visible_to(self, viewer: Viewer) -> "RunQuerySet":
        return self if viewer.is_staff else self.public()

    def of_team(self, team: Team) -> "RunQuerySet":
        """Returns the runs whose published revision came from the team."""
        return self.filter(revision__team=team)

    def known_as(self, run_id: str) -> "RunQuerySet":
        """Returns the run that has this id or once had it, if there is one."""
        return self.filter(Q(pk=run_id) | Q(pk__in=FormerRunId.objects.filter(pk=run_id).values("run")))

    def shown_on(self, board: Board) -> "RunQuerySet":
        """Returns the runs that a board shows to anyone who may see it: its own, and those that it borrows.

        It borrows no headline run, because a total over a larger board's tasks cannot be worked out again
        for only some of them.
        """
        is_on_larger_board = Q(board__in=Board.objects.supersets_of(board))
        has_task_scores = ~Q(revision__evidence=Evidence.HEADLINE)
        return self.filter(Q(board=board) | (is_on_larger_board & has_task_scores), withdrawn=False)

    def with_related_rows(self) -> "RunQuerySet":
        """Loads each run's board, configuration and revision too, without the revision's large columns."""
        return self.select_related("board", "configuration", "revision__headline").defer(
            "revision__corrections_data", "revision__warnings"
        )


@dataclass(frozen=True)
class DraftFacts:
    """The extra facts that pages need when they show a draft as if it were a published run."""

    upload_id: int
    part_id: int
    # This is true if the viewer came by a share link. Such a viewer is shown nothing of the upload, and none
    # of the team's other drafts.
    is_seen_by_link: bool
    # `wanted_id` is the run id that the draft's files ask for. An admin may still give the run another.
    wanted_id: str
    # Publishing the draft would replace the public run `replaced_run_id`, and would add the draft to the
    # configuration whose slug is `joined_configuration_slug`. Each is None if there is no such run or
    # configuration.
    replaced_run_id: str | None
    joined_configuration_slug: str | None
    # This maps each task that publishing would disqualify to the reason. The draft's stored scores on those
    # tasks are not 0 yet.
    disqualifications: dict[str, str]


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

    # This is set only on the unsaved runs that `queries/drafts.py` makes of drafts.
    draft: DraftFacts | None = None

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.id

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self.draft:
            raise TypeError(
                "A draft that is shown as a run must not be saved, because that would publish it."
            )
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.id])

    @property
    def id_in_files(self) -> str:
        """The id that is written into downloaded files.

        For a draft it is `wanted_id`, because the draft's `id` may contain the secret of its share link.
        """
        return self.draft.wanted_id if self.draft else self.id

    @property
    def pending_disqualifications(self) -> dict[str, str]:
        """The reason, by task, for each disqualification that a draft's stored scores do not show yet."""
        return self.draft.disqualifications if self.draft else {}

    def disqualification_reasons(self) -> dict[str, str]:
        """Returns the reason for each task on which the run is disqualified."""
        return self.pending_disqualifications or dict(self.disqualifications.values_list("task", "reason"))

    @property
    def evidence(self) -> Evidence:
        return self.revision.evidence_level

    @property
    def simulated(self) -> bool:
        return self.board.simulated

    def all_ids(self) -> list[str]:
        """Returns the run's id, and then the ids that it had before, in no particular order."""
        return [self.id, *self.former_ids.values_list("id", flat=True)]


class FormerRunId(models.Model):
    """An id that a run once had. It still leads to that run, so no other run may take it."""

    id = models.CharField(primary_key=True, max_length=200)
    run = models.ForeignKey(Run, models.CASCADE, related_name="former_ids")

    def __str__(self) -> str:
        return self.id

"""Defines snapshots: boards' rankings that were frozen under a name, so that a paper can cite them."""

from django.db import models
from django.db.models import Q
from django.urls import reverse

from leaderboard.models.boards import Board
from leaderboard.models.fields import Viewer, validate_id
from leaderboard.models.runs import Run


class SnapshotQuerySet(models.QuerySet["Snapshot"]):
    def public(self) -> "SnapshotQuerySet":
        """Returns the snapshots whose board was public when it was frozen, and is not hidden now."""
        return self.filter(Q(board=None) | Q(board__public=True), staff_only=False)

    def visible_to(self, viewer: Viewer) -> "SnapshotQuerySet":
        return self if viewer.is_staff else self.public()


class Snapshot(models.Model):
    name = models.CharField(primary_key=True, max_length=200, validators=[validate_id])
    # A snapshot outlives its board, so it has its own copy of what a list of snapshots shows.
    board = models.ForeignKey(Board, models.SET_NULL, null=True, related_name="snapshots")
    board_slug = models.CharField(max_length=200)
    board_name = models.CharField(max_length=200)
    simulated = models.BooleanField()
    # This hides the snapshot from the public. It is set if the board was hidden at the moment of freezing,
    # or if the board was deleted while it was hidden.
    staff_only = models.BooleanField()
    created = models.DateTimeField()
    # `document` is the ranking as JSON, and `sha256` is the hash of exactly that text. The document may name
    # runs that have since been withdrawn, so show it only through `queries.snapshots`, which hides them.
    document = models.TextField()
    sha256 = models.CharField(max_length=64)

    objects = SnapshotQuerySet.as_manager()

    class Meta:
        ordering = ["-created", "name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("snapshot", args=[self.name])

    @property
    def is_public(self) -> bool:
        return not self.staff_only and (self.board is None or self.board.public)


class SnapshotRun(models.Model):
    """Links the id that a run had in a snapshot to the run, whose id may have changed since."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="run_links")
    frozen_id = models.CharField(max_length=200)
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"{self.frozen_id} in {self.snapshot_id}"

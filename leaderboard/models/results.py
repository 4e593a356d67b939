from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import models

from leaderboard.core.flags import Finding, FlagCode
from leaderboard.core.outcomes import Outcomes
from leaderboard.formats.packing import unpack_outcomes
from leaderboard.models.revisions import Revision
from leaderboard.models.tasks import Task


class ResultQuerySet(models.QuerySet["Result"]):
    def by_revision(self, *columns: str) -> Iterator[tuple[int, list[Any]]]:
        """Each revision's rows in turn, since holding them all keeps the garbage collector busy."""
        rows = self.order_by("revision_id").values_list("revision", *columns).iterator()
        return ((revision, list(own)) for revision, own in groupby(rows, itemgetter(0)))


class Result(models.Model):
    """One revision on one task. Without a score the task was not attempted, though it may have a cost."""

    # The unique constraint is its index.
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="results", db_index=False)
    task = models.ForeignKey(Task, models.PROTECT, related_name="results")

    # As submitted: the tests' outcomes, or else a bare score.
    packed = models.BinaryField(null=True)
    reported_score = models.FloatField(null=True)
    reported_passed = models.PositiveIntegerField(null=True)
    cost = models.FloatField(null=True)
    calls = models.FloatField(null=True)
    tokens = models.PositiveBigIntegerField(null=True)
    seconds = models.FloatField(null=True)
    language = models.CharField(max_length=40, blank=True)
    error_code = models.CharField(max_length=100, blank=True)
    eval_blob = models.CharField(max_length=64, blank=True)
    log_blob = models.CharField(max_length=64, blank=True)
    trajectory_blob = models.CharField(max_length=64, blank=True)
    # Where this site evaluated it: the image, the harness, the limits and the network.
    environment = models.JSONField(null=True)

    # Derived again after every correction. The official score leaves out strikes made on this site.
    score = models.FloatField(null=True)
    passed = models.PositiveIntegerField(null=True)
    total = models.PositiveIntegerField(null=True)
    official_score = models.FloatField(null=True)

    objects = ResultQuerySet.as_manager()

    class Meta:
        # So that rankings and analyses need not read the wide rows.
        indexes = [
            models.Index(
                fields=["revision", "task", "score", "cost", "calls", "language"], name="result_figures"
            ),
            models.Index(
                fields=["revision", "task", "score"], condition=models.Q(packed=None), name="result_bare"
            ),
        ]
        constraints = [models.UniqueConstraint(fields=["revision", "task"], name="one_result_a_task")]

    def __str__(self) -> str:
        return f"{self.task_id} in revision {self.revision_id}"

    @cached_property
    def outcomes(self) -> Outcomes | None:
        return None if self.packed is None else unpack_outcomes(self.packed)


class Flag(models.Model):
    """A finding about one task of a revision, or about all of it."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="flags")
    task = models.ForeignKey(Task, models.PROTECT, null=True, related_name="+")
    code = models.CharField(max_length=40)
    message = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.message

    @property
    def finding(self) -> Finding:
        return Finding(FlagCode(self.code), self.message)

"""Defines a revision's results on single tasks, and the flags that warn readers about them."""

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

# This filter selects the results that have a trajectory or a solution.
HAS_A_FILE = ~models.Q(trajectory_blob="") | ~models.Q(solution_blob="")


class ResultQuerySet(models.QuerySet["Result"]):
    def by_revision(self, *columns: str) -> Iterator[tuple[int, list[Any]]]:
        """Yields each revision's id with its rows, which are tuples of that id and the given columns.

        It loads one revision at a time, because garbage collection is slow while all the rows are in memory.
        """
        rows = self.order_by("revision_id").values_list("revision", *columns).iterator()
        for revision_id, revision_rows in groupby(rows, key=itemgetter(0)):
            yield revision_id, list(revision_rows)


class Result(models.Model):
    """What one revision achieved on one task.

    A result without a score means that the task was not attempted, though it may still have a cost.
    """

    # `revision` needs no index of its own, because the unique constraint below starts with it.
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="results", db_index=False)
    task = models.ForeignKey(Task, models.PROTECT, related_name="results")

    # These columns hold what was submitted, and never change. A result has either the outcome of each test,
    # in `packed`, or only the score that its file reported, perhaps with the number of tests that passed.
    packed = models.BinaryField(null=True)
    reported_score = models.FloatField(null=True)
    reported_passed = models.PositiveIntegerField(null=True)
    cost = models.FloatField(null=True)
    # `calls` is the number of requests that the agent made to its model.
    calls = models.FloatField(null=True)
    tokens = models.PositiveBigIntegerField(null=True)
    seconds = models.FloatField(null=True)
    # `language` is the programming language of the agent's solution.
    language = models.CharField(max_length=40, blank=True)
    # `error_code` says why the evaluation stopped, such as `compile_failed`. It is usually blank.
    error_code = models.CharField(max_length=100, blank=True)
    # These are the digests of the task's eval.json, eval.log.json and trajectory.
    # A digest is blank if its file is missing.
    eval_blob = models.CharField(max_length=64, blank=True)
    log_blob = models.CharField(max_length=64, blank=True)
    trajectory_blob = models.CharField(max_length=64, blank=True)
    # This is the digest of the task's submission.tar.gz. Earlier releases of this site left it blank. For
    # the results that they stored, the job that analyses the revision fills it in.
    solution_blob = models.CharField(max_length=64, blank=True)
    # If this site evaluated the result, `environment` records the image, harness, limits and network.
    environment = models.JSONField(null=True)

    # The columns below are worked out again after every strike or disqualification.
    score = models.FloatField(null=True)
    passed = models.PositiveIntegerField(null=True)
    total = models.PositiveIntegerField(null=True)
    # The official score applies only the registry's strikes, whatever strikes this site's admins have added
    # or undone. A disqualification sets it to 0, as it does `score`.
    official_score = models.FloatField(null=True)

    objects = ResultQuerySet.as_manager()

    class Meta:
        # These covering indexes let rankings and analyses skip the table, whose rows `packed` makes large.
        indexes = [
            models.Index(
                fields=["revision", "task", "score", "cost", "calls", "language", "tokens"],
                name="result_figures",
            ),
            # This index has only the "bare" results, which are those without the outcome of each test.
            models.Index(
                fields=["revision", "task", "score"], condition=models.Q(packed=None), name="result_bare"
            ),
            # This index shows at once whether a revision has any trajectory or solution.
            models.Index(fields=["revision", "task"], condition=HAS_A_FILE, name="result_with_a_file"),
            # The next two indexes find the results that have the same trajectory or the same solution.
            models.Index(fields=["trajectory_blob", "task"], name="result_trajectory"),
            models.Index(fields=["solution_blob", "task"], name="result_solution"),
        ]
        constraints = [models.UniqueConstraint(fields=["revision", "task"], name="one_result_a_task")]

    def __str__(self) -> str:
        return f"{self.task_id} in revision {self.revision_id}"

    @cached_property
    def outcomes(self) -> Outcomes | None:
        return None if self.packed is None else unpack_outcomes(self.packed)


class Flag(models.Model):
    """A note that readers should see about one task of a revision, or about the whole revision."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="flags")
    # A flag without a task is about the whole revision.
    task = models.ForeignKey(Task, models.PROTECT, null=True, related_name="+")
    code = models.CharField(max_length=40)
    message = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.message

    @property
    def finding(self) -> Finding:
        return Finding(code=FlagCode(self.code), message=self.message)

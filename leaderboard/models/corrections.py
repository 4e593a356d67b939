"""Defines the two corrections that change scores: strikes and disqualifications."""

from collections import defaultdict

from django.db import models
from django.db.models import Q
from django.utils import timezone

from leaderboard.models.runs import Run
from leaderboard.models.tasks import Task


class StrikeQuerySet(models.QuerySet["Strike"]):
    def active(self) -> "StrikeQuerySet":
        """Returns the strikes that apply here: an admin's, and the registry's unless an admin undid them."""
        return self.filter(Q(local=True) | Q(local=None, in_registry=True))

    def made_by_registry(self) -> "StrikeQuerySet":
        """Returns the registry's strikes, whatever an admin has decided about them."""
        return self.filter(in_registry=True)

    def overruling_registry(self) -> "StrikeQuerySet":
        """Returns the rows where an admin overrules the registry, by striking a test or by restoring one."""
        return self.filter(Q(local=True, in_registry=False) | Q(local=False, in_registry=True))

    def awaiting_rescoring(self) -> "StrikeQuerySet":
        """Returns the registry's strikes that a migration made active, but that no score reflects yet.

        An earlier release went on counting some tests that the registry had struck, and migration 0010
        repairs those rows. It marks each by leaving its `reason` filled in while `local` is None.
        """
        return self.filter(in_registry=True, local=None).exclude(reason="")

    def tests_by_task(self) -> defaultdict[str, set[str]]:
        """Returns the names of these strikes' tests, by their task's id."""
        tests_by_task = defaultdict(set)
        for task_id, test in self.order_by().values_list("task", "test"):
            tests_by_task[task_id].add(test)
        return tests_by_task


class Strike(models.Model):
    """A test that the registry or an admin has removed from every run's score, or that an admin restored."""

    task = models.ForeignKey(Task, models.PROTECT, related_name="strikes")
    test = models.TextField()
    in_registry = models.BooleanField(default=False)
    # `local` is an admin's decision, which no sync changes: True strikes the test, and False restores a
    # test that the registry had struck. None leaves the decision to the registry.
    local = models.BooleanField(null=True)
    reason = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)

    objects = StrikeQuerySet.as_manager()

    class Meta:
        ordering = ["task", "test"]
        constraints = [models.UniqueConstraint(fields=["task", "test"], name="one_strike_a_test")]

    def __str__(self) -> str:
        return self.test

    @property
    def is_active(self) -> bool:
        return self.in_registry if self.local is None else self.local

    @property
    def explanation(self) -> str:
        """Returns the admin's reason, or else says that the strike is the registry's."""
        return "Listed in the registry's ignored_tests.json." if self.local is None else self.reason


class Disqualification(models.Model):
    """A decision that one run scores 0 on one task, in every revision of that run.

    A headline run has only totals, and so no task score to set to 0. It gets a flag instead, until a revision
    with task scores is published.
    """

    run = models.ForeignKey(Run, models.CASCADE, related_name="disqualifications")
    task = models.ForeignKey(Task, models.PROTECT, related_name="+")
    reason = models.TextField()
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "task"], name="one_disqualification")]

    def __str__(self) -> str:
        return f"{self.run_id} on {self.task_id}"

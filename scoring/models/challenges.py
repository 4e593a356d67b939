"""The table of challenges.

A challenge is one call (arguments, input and files) with which staff or a team try to show that a solution
behaves differently from its task's original program.
"""

from functools import cached_property

import msgspec
from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models import Job, Revision, Run, Task
from scoring.calls.judging import Judgement, Verdict
from scoring.calls.records import Call


class ChallengeQuerySet(models.QuerySet["Challenge"]):
    def accepted(self) -> "ChallengeQuerySet":
        return self.exclude(accepted_at=None)


class Challenge(models.Model):
    """A call that is given to a run's solution and to the task's original, and how their answers compare."""

    # The run had this revision when the challenge was posted, and the solution is taken from it.
    revision = models.ForeignKey(Revision, on_delete=models.CASCADE, related_name="challenges")
    task = models.ForeignKey(Task, on_delete=models.PROTECT, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    # This holds a `scoring.calls.records.Call`.
    call_data = models.JSONField()
    # The job is null only inside the transaction that creates the row.
    job = models.OneToOneField(Job, on_delete=models.PROTECT, null=True, related_name="+")
    # This is set for as long as the challenge may have containers or images on the engine to remove.
    needs_sweep = models.BooleanField(default=False, db_index=True)

    # The job fills the next three fields when it reaches a verdict. This one holds a
    # `scoring.calls.judging.Judgement`.
    judgement_data = models.JSONField(null=True)
    # This is the hash of the solution's archive that the call was made on.
    solution_sha256 = models.CharField(max_length=64, blank=True)
    # This records the Docker image and the limits that were used, as `TaskEvaluation.environment` does.
    environment = models.JSONField(null=True)

    # An admin accepted the challenge at this time and for this reason, which made it public.
    accepted_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True)

    objects = ChallengeQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Challenge {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("scoring:challenge", args=[self.pk])

    @property
    def run(self) -> Run:
        assert self.revision.run is not None
        return self.revision.run

    @cached_property
    def call(self) -> Call:
        return msgspec.convert(self.call_data, Call)

    @cached_property
    def judgement(self) -> Judgement | None:
        return msgspec.convert(self.judgement_data, Judgement) if self.judgement_data else None

    @property
    def shows_difference(self) -> bool:
        return self.judgement is not None and self.judgement.verdict is Verdict.DIFFERENT

    @property
    def is_accepted(self) -> bool:
        return self.accepted_at is not None

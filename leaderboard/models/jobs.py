"""Defines jobs: the long work that workers do in the background."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from leaderboard.core.errors import SITE_FAULT_FOR_TEAMS
from leaderboard.models.teams import Team

QUEUES = ("imports", "evaluations")


def queue_of(kind: str) -> str:
    """Returns the name of the queue that jobs of this kind wait in."""
    return settings.JOB_QUEUES.get(kind, "imports")


class JobQuerySet(models.QuerySet["Job"]):
    def abandoned(self) -> "JobQuerySet":
        """Returns the running jobs whose worker has stopped renewing its lease."""
        return self.filter(state=Job.State.RUNNING, lease_until__lt=timezone.now())

    def in_queue(self, queue: str) -> "JobQuerySet":
        return self.filter(kind__in=[kind for kind in settings.JOB_HANDLERS if queue_of(kind) == queue])

    def waiting(self) -> "JobQuerySet":
        return self.filter(state=Job.State.QUEUED)

    def unfinished(self) -> "JobQuerySet":
        return self.filter(Q(state=Job.State.QUEUED) | Q(state=Job.State.RUNNING))


class Job(models.Model):
    """One piece of background work, with all of its state.

    Its Celery message carries only the row's id, so a lost or repeated message does no harm.
    """

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    # The kind is a key of the setting JOB_HANDLERS, which names the function that does the work.
    kind = models.CharField(max_length=40)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    created = models.DateTimeField(default=timezone.now)
    # The latest attempt started at this time.
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)
    # This is the team that the job is done for, or null for the staff's jobs. Workers serve the teams in
    # turn, so that one team's jobs cannot starve another's (see jobs/fairness.py).
    team = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="+")

    attempts = models.PositiveIntegerField(default=0)
    # `lease` is a token that is new for each attempt. Only the worker that holds it may finish the job.
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    # A job that is still waiting at `resend_at` gets another Celery message, in case the first was lost.
    resend_at = models.DateTimeField(default=timezone.now)
    # `not_before` is when the delay before a retry ends. Until then, the job is passed over by any worker or
    # command that picks waiting jobs from this table, without their Celery messages.
    not_before = models.DateTimeField(null=True)

    # The worker reports its progress here: the stage that it is in, and how many of its items are done.
    stage = models.CharField(max_length=100, blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(null=True)
    # `errors` holds the messages of a failed attempt, and `output` the lines that a finished job reports.
    errors = models.JSONField(default=list)
    output = models.JSONField(default=list)
    # This is true if `errors` tell of a fault of the site's, and false if they are about the job's input.
    site_is_at_fault = models.BooleanField(default=False)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def label(self) -> str:
        return self.kind.replace("_", " ").capitalize()

    @property
    def is_finished(self) -> bool:
        return self.state not in (Job.State.QUEUED, Job.State.RUNNING)

    @property
    def is_pausing_before_retry(self) -> bool:
        return self.not_before is not None and self.not_before > timezone.now()

    @property
    def errors_for_team(self) -> list[str]:
        """The errors as a team may read them, without the details of a fault of the site's."""
        if self.errors and self.site_is_at_fault:
            return [SITE_FAULT_FOR_TEAMS]
        return list(self.errors)

    @property
    def progress(self) -> str:
        """Returns a line for people to read, such as `Reading: 3 of 200`."""
        if self.state == Job.State.QUEUED:
            return "Waiting for a worker"
        stage = self.stage or "Starting"
        if not self.done:
            return stage
        if not self.total:
            return f"{stage}: {self.done:,}"
        return f"{stage}: {self.done:,} of {self.total:,}"

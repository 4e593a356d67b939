from enum import StrEnum

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models import Job, Revision, Task, Upload
from leaderboard.models.uploads import WithImportOptions

MAX_SEED = 2**31 - 1


class State(StrEnum):
    """Of one task's evaluation."""

    QUEUED = "queued"
    RUNNING = "running"
    SCORED = "scored"
    # It has a score, which an admin must accept or reject.
    HELD = "held"
    REJECTED = "rejected"
    # A test branch lacked a package.
    INCONCLUSIVE = "inconclusive"
    ERROR = "error"
    CANCELLED = "cancelled"


ACTIVE = (State.QUEUED, State.RUNNING)
SETTLED = (State.SCORED, State.REJECTED)
RETRIABLE = (State.ERROR, State.INCONCLUSIVE, State.CANCELLED)


class Evaluation(WithImportOptions):
    """Solutions that this site builds and tests: for a new run, or to verify a published one."""

    name = models.CharField(max_length=255)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    network = models.BooleanField(default=False)
    # It plans the tasks. A second one makes the draft.
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    last_job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")

    # For a new run.
    stored_as = models.CharField(max_length=100, blank=True)
    files_blob = models.CharField(max_length=64, blank=True)
    warnings = models.JSONField(default=list)
    upload = models.OneToOneField(Upload, models.SET_NULL, null=True, related_name="+")

    # For a verification.
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="verifications")
    sample = models.PositiveIntegerField(null=True)
    seed = models.PositiveIntegerField(default=0)
    # What the public history last said of it.
    announced = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("scoring:evaluation", args=[self.pk])

    @property
    def owner(self) -> str:
        """Of its stored files."""
        return f"evaluation {self.pk}"


class TaskEvaluation(models.Model):
    class Review(models.TextChoices):
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="tasks")
    task = models.ForeignKey(Task, models.PROTECT, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="task_evaluation")
    # A scoring.fetch.sources.Source.
    solution = models.JSONField()

    started = models.DateTimeField(null=True)
    # The end of what it has printed. The eval.json has more.
    log = models.TextField(blank=True)
    # It may have left containers or images.
    needs_sweep = models.BooleanField(default=False, db_index=True)

    eval_blob = models.CharField(max_length=64, blank=True)
    eval_size = models.PositiveBigIntegerField(default=0)
    environment = models.JSONField(null=True)
    passed = models.PositiveIntegerField(null=True)
    total = models.PositiveIntegerField(null=True)
    # Why it is held, why it is inconclusive, and what else a reader should know.
    audit = models.JSONField(default=list)
    wanting = models.JSONField(default=list)
    notes = models.JSONField(default=list)
    review = models.CharField(max_length=10, choices=Review, blank=True)
    review_reason = models.TextField(blank=True)
    # A scoring.queries.comparing.Comparison, in a verification.
    comparison = models.JSONField(null=True)

    class Meta:
        ordering = ["task"]
        constraints = [models.UniqueConstraint(fields=["evaluation", "task"], name="one_evaluation_a_task")]

    def __str__(self) -> str:
        return f"{self.task_id} in evaluation {self.evaluation_id}"

    @property
    def state(self) -> State:
        assert self.job is not None
        if self.job.state != Job.State.DONE:
            return State.ERROR if self.job.state == Job.State.FAILED else State(self.job.state)
        if self.review == self.Review.REJECTED:
            return State.REJECTED
        if self.audit and not self.review:
            return State.HELD
        return State.INCONCLUSIVE if self.wanting else State.SCORED

    @property
    def score(self) -> float | None:
        if self.passed is None or self.total is None:
            return None
        return self.passed / self.total if self.total else 0.0

    @property
    def seconds(self) -> float | None:
        if self.started is None or self.job is None or self.state is State.QUEUED:
            return None
        return ((self.job.finished or timezone.now()) - self.started).total_seconds()

    @property
    def stage(self) -> str:
        return self.job.stage if self.job and self.state is State.RUNNING else ""

    @property
    def problems(self) -> list[str]:
        return [*(self.job.errors if self.job else ()), *self.wanting]

    @property
    def owner(self) -> str:
        return f"evaluated task {self.pk}"


class KeptImage(models.Model):
    """An image that this site pulled or made. No other is ever evicted."""

    engine = models.CharField(max_length=100)
    name = models.CharField(max_length=300)
    used = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["engine", "name"], name="one_kept_image")]

    def __str__(self) -> str:
        return self.name

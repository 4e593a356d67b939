"""The tables of evaluations, of their tasks and controls, and of the Docker images that the site keeps."""

from enum import StrEnum

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models import Job, Revision, Task, Team, Upload
from leaderboard.models.uploads import WithImportOptions

# An evaluation's name may be this long.
MAX_NAME_LENGTH = 255
# This limits `Evaluation.sample` and `Evaluation.seed`. It is the most that every database's integers hold.
MAX_SAMPLE_OR_SEED = 2**31 - 1


class TaskState(StrEnum):
    """The state of one task of an evaluation."""

    QUEUED = "queued"
    RUNNING = "running"
    # The task has a score that can be used as it is.
    SCORED = "scored"
    # The task has a score, but the audit or the replay gives reason to doubt it, so an admin must review it.
    HELD = "held"
    # An admin reviewed the held solution and rejected it.
    REJECTED = "rejected"
    # A test branch lacked a package, or the task's original fails here too, so the score may be too low.
    INCONCLUSIVE = "inconclusive"
    # The site could not evaluate the solution. The task has no score, which is not the same as 0.
    ERROR = "error"
    CANCELLED = "cancelled"


class Evaluation(WithImportOptions):
    """Solutions that this site builds and tests, either to make a new run or to verify a published one."""

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    # The tests may use the network if this is set. A build never may.
    network = models.BooleanField(default=False)
    # If this is set, each solution's tests are followed by a replay, which gives the same calls to the
    # solution and to the task's original program, and compares their answers.
    replay = models.BooleanField(default=True)
    # This job finds the solutions and queues the tasks. It is null if the `evaluate` command was given a
    # path, because the command then does that work itself.
    job = models.OneToOneField(Job, on_delete=models.PROTECT, null=True, related_name="+")
    # This job makes the draft, after the tasks have finished.
    last_job = models.OneToOneField(Job, on_delete=models.PROTECT, null=True, related_name="+")
    # This SHA-256 names a blob, which in turn lists the stored files that the evaluation needs.
    files_blob = models.CharField(max_length=64, blank=True)

    # The next three fields are used only by the evaluation of a new run.
    # The uploaded archive has this name in storage, until `job` has unpacked it.
    stored_as = models.CharField(max_length=100, blank=True)
    warnings = models.JSONField(default=list)
    # This upload holds the draft that was made from the results.
    upload = models.OneToOneField(Upload, on_delete=models.SET_NULL, null=True, related_name="+")

    # The remaining fields are used only by a verification. `revision` is the one whose claims it checks.
    revision = models.ForeignKey(Revision, on_delete=models.CASCADE, null=True, related_name="verifications")
    # `sample` tasks are picked at random, by `seed`, to be re-run. If `sample` is null, all tasks are.
    sample = models.PositiveIntegerField(null=True)
    seed = models.PositiveIntegerField(default=0)
    # The verification's summary, such as "3 of 200 checked, and all matched", is kept here as it was last
    # added to the public history. That keeps the same summary from being added twice.
    announced = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("scoring:evaluation", args=[self.pk])

    @property
    def team(self) -> Team | None:
        """The team that asked for the evaluation. One that staff started has none."""
        return self.job.team if self.job else None

    @property
    def file_owner(self) -> str:
        """The name under which a FileReference keeps the evaluation's stored files."""
        return f"evaluation {self.pk}"


class TaskEvaluation(models.Model):
    """The building and testing of one solution, and its result."""

    class Review(models.TextChoices):
        """An admin's decision on a solution that was held for review."""

        ACCEPTED = "accepted"
        REJECTED = "rejected"

    evaluation = models.ForeignKey(Evaluation, on_delete=models.CASCADE, related_name="tasks")
    task = models.ForeignKey(Task, on_delete=models.PROTECT, related_name="+")
    # The job is null only inside the transaction that creates the row.
    job = models.OneToOneField(Job, on_delete=models.PROTECT, null=True, related_name="task_evaluation")
    # The solution's location is stored as the fields of a `scoring.fetch.sources.FileSource`.
    solution = models.JSONField()

    started = models.DateTimeField(null=True)
    # The log keeps only the end of what the build and the tests have printed. The eval.json has more.
    log = models.TextField(blank=True)
    # This is set for as long as the task may have containers or images on the engine to remove.
    needs_sweep = models.BooleanField(default=False, db_index=True)

    # The stored eval.json has this digest and this size in bytes. The digest is blank until there is one.
    eval_blob = models.CharField(max_length=64, blank=True)
    eval_size = models.PositiveBigIntegerField(default=0)
    # The environment records the image, the harness's version, the limits and the network policy.
    environment = models.JSONField(null=True)
    # `total` is the number of tests that count towards the score, and `passed` is how many of them passed.
    passed = models.PositiveIntegerField(null=True)
    total = models.PositiveIntegerField(null=True)
    # These strings are the reasons to hold the task for review. Despite the field's name, a reason may come
    # from the replay or from tests that the catalogue does not list, as well as from the build's audit.
    audit = models.JSONField(default=list)
    # These are whole messages, such as "The branch X lacked a package: ...", with one for each such branch.
    # Any message makes the task inconclusive.
    missing_packages = models.JSONField(default=list)
    # The task is inconclusive if its original program fails too many tests on this site. This text then
    # describes those failures and their likely cause. Otherwise it is blank.
    control_problem = models.TextField(blank=True, default="")
    # These strings explain the score, as by saying that the build failed. They never change the task's state.
    notes = models.JSONField(default=list)
    review = models.CharField(max_length=10, choices=Review, blank=True)
    review_reason = models.TextField(blank=True)
    # A verification stores here the fields of a `scoring.queries.comparing.ClaimComparison`.
    comparison = models.JSONField(null=True)
    # These hold a `scoring.queries.controls.ControlSummary` and a `scoring.calls.replay.Replay`. `control` is
    # null if the task has no original. Both are null until there is a result, and for a result from a release
    # that had no controls and replays.
    control = models.JSONField(null=True)
    replay = models.JSONField(null=True)

    class Meta:
        ordering = ["task"]
        constraints = [models.UniqueConstraint(fields=["evaluation", "task"], name="one_evaluation_a_task")]

    def __str__(self) -> str:
        return f"{self.task_id} in evaluation {self.evaluation_id}"

    @property
    def state(self) -> TaskState:
        assert self.job is not None
        if self.job.state == Job.State.FAILED:
            return TaskState.ERROR
        if self.job.state != Job.State.DONE:
            # A job that is queued, running or cancelled gives its task the state of the same name.
            return TaskState(self.job.state)
        if self.review == self.Review.REJECTED:
            return TaskState.REJECTED
        if self.audit and not self.review:
            return TaskState.HELD
        if self.missing_packages or self.control_problem:
            return TaskState.INCONCLUSIVE
        return TaskState.SCORED

    @property
    def is_active(self) -> bool:
        return self.state in (TaskState.QUEUED, TaskState.RUNNING)

    @property
    def has_verdict(self) -> bool:
        """Whether the result can be used as it is, with nothing left to review or retry."""
        return self.state in (TaskState.SCORED, TaskState.REJECTED)

    @property
    def can_retry(self) -> bool:
        return self.state in (TaskState.ERROR, TaskState.INCONCLUSIVE, TaskState.CANCELLED)

    @property
    def score(self) -> float | None:
        if self.passed is None or self.total is None:
            return None
        return self.passed / self.total if self.total else 0.0

    @property
    def elapsed_seconds(self) -> float | None:
        """How long the latest attempt took, or has taken so far. It is None while the task waits."""
        if self.started is None or self.job is None or self.state is TaskState.QUEUED:
            return None
        end = self.job.finished or timezone.now()
        return (end - self.started).total_seconds()

    @property
    def stage(self) -> str:
        """What a running task is doing, such as "Building". It is blank for any other task."""
        if self.job is None or self.state is not TaskState.RUNNING:
            return ""
        return self.job.stage

    @property
    def problems(self) -> list[str]:
        """What went wrong through no fault of the solution."""
        job_errors = self.job.errors if self.job else []
        control_problems = [self.control_problem] if self.control_problem else []
        return [*job_errors, *self.missing_packages, *control_problems]

    @property
    def file_owner(self) -> str:
        """The name under which a FileReference keeps the task's eval.json."""
        return f"evaluated task {self.pk}"


class Control(models.Model):
    """How a task's original program fares under the task's tests, in one environment."""

    task = models.ForeignKey(Task, on_delete=models.CASCADE, related_name="+")
    # This hash covers all that the result depends on: the image, the tests, the limits and the network.
    environment_digest = models.CharField(max_length=64)
    created = models.DateTimeField(default=timezone.now)
    was_built = models.BooleanField()
    # These are the tests that the original did not pass, named as `branch/test`, whether they count or not.
    failed_tests = models.JSONField(default=list)
    # This sentence guesses why the tests failed. It is blank if only ignored tests failed, or none did.
    likely_cause = models.TextField(blank=True)
    # These are the calls that replays use, with the original's answers: a `scoring.calls.records.Recording`,
    # as compressed JSON. The field is null until the first replay needs them.
    recording = models.BinaryField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "environment_digest"], name="one_control_an_environment")
        ]

    def __str__(self) -> str:
        return f"The control of {self.task_id}"


class KeptImage(models.Model):
    """A Docker image that this site pulled or made. Only such images are removed to free disk space."""

    # This is the `Engine.identity` of the Docker engine that has the image. Each worker may have its own.
    engine = models.CharField(max_length=100)
    name = models.CharField(max_length=300)
    # A task last used the image at this time.
    used = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["engine", "name"], name="one_kept_image")]

    def __str__(self) -> str:
        return self.name

"""Defines how much a team may use, and records what it has used."""

from typing import Any

from django.db import models
from django.utils import timezone

from leaderboard.models.jobs import Job
from leaderboard.models.teams import Team
from leaderboard.models.uploads import MAX_UPLOAD_NAME_LENGTH, Upload


class SiteQuotas(models.Model):
    """The quotas of every team that has none of its own. There is one row at most."""

    uploads = models.PositiveIntegerField("uploads a day", default=20)
    megabytes = models.PositiveIntegerField(
        "stored megabytes", default=10_240, help_text="This counts unpublished files, as they were sent."
    )
    evaluations = models.PositiveIntegerField(
        "evaluations a day", default=0, help_text="Above 0, teams may run their code on the workers."
    )
    challenges = models.PositiveIntegerField(
        "challenges a day", default=0, help_text="Above 0, teams may call the original programs."
    )
    feedback = models.PositiveIntegerField(
        "feedback calls a day for each task", default=10, help_text="A board must have feedback turned on."
    )

    class Meta:
        verbose_name = "default quotas"
        verbose_name_plural = "default quotas"

    def __str__(self) -> str:
        return "The default quotas"

    @classmethod
    def current(cls) -> "SiteQuotas":
        """Returns the stored row, or an unsaved one with the defaults if no admin has changed them."""
        return cls.objects.first() or cls(pk=1)


def _own_limit(name: str) -> Any:
    label = SiteQuotas._meta.get_field(name).verbose_name  # type: ignore[union-attr]
    return models.PositiveIntegerField(label, null=True, blank=True)


class TeamQuotas(models.Model):
    """One team's own quotas. Where one is null, the site's default holds."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True, related_name="+")
    uploads = _own_limit("uploads")
    megabytes = _own_limit("megabytes")
    evaluations = _own_limit("evaluations")
    challenges = _own_limit("challenges")
    feedback = _own_limit("feedback")

    class Meta:
        verbose_name = "own quotas"
        verbose_name_plural = "own quotas"

    def __str__(self) -> str:
        return f"The quotas of {self.team}"


class QuotaUse(models.Model):
    """Records one thing that a team has asked for. It outlives that thing, so discarding returns nothing."""

    class Kind(models.TextChoices):
        # Each of these four values is the name of its limit in the tables above.
        UPLOAD = "uploads", "upload"
        EVALUATION = "evaluations", "evaluation"
        CHALLENGE = "challenges", "challenge"
        FEEDBACK = "feedback", "feedback call"
        # This is one task's result in an evaluation. It has no limit of its own, but counts as feedback.
        EVALUATED_TASK = "evaluated task", "evaluated task"

    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)
    created = models.DateTimeField(default=timezone.now)
    # Only a feedback call and an evaluated task have a task.
    task_id = models.CharField(max_length=200, blank=True)
    # If this job fails by the site's fault, the row is deleted.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # An evaluated task's result went into the draft of this upload.
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["team", "kind", "task_id", "created"])]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of {self.team_id}"


class StorageUse(models.Model):
    """Records the size of a file that a team has sent. It is deleted with whatever keeps the file."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    name = models.CharField(max_length=MAX_UPLOAD_NAME_LENGTH)
    size = models.PositiveBigIntegerField()
    # The file is kept by this upload, or else by the evaluation or the feedback call that has this job.
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="+")
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return self.name

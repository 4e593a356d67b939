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


def _team_quota_field(name: str) -> Any:
    """Returns an optional field for TeamQuotas, with the label of the SiteQuotas field of this name."""
    label = SiteQuotas._meta.get_field(name).verbose_name  # type: ignore[union-attr]
    return models.PositiveIntegerField(label, null=True, blank=True)


class TeamQuotas(models.Model):
    """One team's own quotas. Where one is null, the site's default holds."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True, related_name="+")
    uploads = _team_quota_field("uploads")
    megabytes = _team_quota_field("megabytes")
    evaluations = _team_quota_field("evaluations")
    challenges = _team_quota_field("challenges")
    feedback = _team_quota_field("feedback")

    class Meta:
        verbose_name = "own quotas"
        verbose_name_plural = "own quotas"

    def __str__(self) -> str:
        return f"The quotas of {self.team}"


class QuotaUse(models.Model):
    """Records one use of a team's daily quota, such as an upload or an evaluation.

    The row stays if the team discards that upload or evaluation, so discarding gives no quota back.
    """

    class Kind(models.TextChoices):
        # Each of these four values is the name of the field in SiteQuotas and TeamQuotas that limits it.
        UPLOAD = "uploads", "upload"
        EVALUATION = "evaluations", "evaluation"
        CHALLENGE = "challenges", "challenge"
        FEEDBACK = "feedback", "feedback call"
        # This is one task's result in an evaluation, and no quota limits it. It tells the team as much as a
        # feedback call does, so it is included in the number of feedback calls that a published run shows.
        EVALUATED_TASK = "evaluated task", "evaluated task"

    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)
    created = models.DateTimeField(default=timezone.now)
    # Only a feedback call and an evaluated task have a task.
    task_id = models.CharField(max_length=200, blank=True)
    # This job does the work that the team asked for. If it fails by the site's fault, this row is deleted, so
    # that the team gets the use back.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # For an evaluated task, this is the upload whose draft has the task's result.
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["team", "kind", "task_id", "created"])]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of {self.team_id}"


class StorageUse(models.Model):
    """Records the size of a file that a team has sent, for the team's storage quota.

    The row is deleted together with its `upload` or its `job`.
    """

    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    name = models.CharField(max_length=MAX_UPLOAD_NAME_LENGTH)
    size = models.PositiveBigIntegerField()
    # One of these two is set: `upload` for an uploaded run, or `job` for a file that was sent for an
    # evaluation or a feedback call.
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="+")
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return self.name

"""The table of feedback calls, in which a team has one solution tested and nothing is published."""

from uuid import uuid4

from django.db import models
from django.utils import timezone

from leaderboard.models import Job, Task, Team


class Feedback(models.Model):
    """One solution that a team posted, and what the task's tests made of it."""

    # The id is random, so that it tells a team nothing of how often others call.
    id = models.UUIDField(primary_key=True, default=uuid4)
    team = models.ForeignKey(Team, on_delete=models.CASCADE, related_name="+")
    task = models.ForeignKey(Task, on_delete=models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    job = models.OneToOneField(Job, on_delete=models.PROTECT, related_name="+")
    # The solution has this name in storage, until the job has ended.
    stored_as = models.CharField(max_length=100, blank=True)
    # This is set for as long as the call may have containers or images on the engine to remove.
    needs_sweep = models.BooleanField(default=False, db_index=True)

    passed = models.PositiveIntegerField(null=True)
    total = models.PositiveIntegerField(null=True)
    # Each note is a fixed sentence of this site's, so that no text of a test can get out through it.
    notes = models.JSONField(default=list)
    # These two are null unless a board allowed messages when the job ended. A failure has a `name` and a
    # `message`.
    failures = models.JSONField(null=True)
    build_output = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"Feedback {self.pk}"

"""The table of feedback calls, in which a team has one solution tested and nothing is published."""

from uuid import uuid4

from django.db import models
from django.utils import timezone

from leaderboard.models import Job, Task, Team


class Feedback(models.Model):
    """One solution that a team posted, and how it did on the task's tests."""

    # The id is random, because consecutive ids would show a team how often other teams ask for feedback.
    id = models.UUIDField(primary_key=True, default=uuid4)
    team = models.ForeignKey(Team, on_delete=models.CASCADE, related_name="+")
    task = models.ForeignKey(Task, on_delete=models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    job = models.OneToOneField(Job, on_delete=models.PROTECT, related_name="+")
    # The solution has this name in storage, until the job has ended.
    stored_as = models.CharField(max_length=100, blank=True)
    # This is set for as long as the call may have containers or images on the engine to remove.
    needs_sweep = models.BooleanField(default=False, db_index=True)

    # `total` is the number of tests that count towards the score, and `passed` is how many of them passed.
    passed = models.PositiveIntegerField(null=True)
    total = models.PositiveIntegerField(null=True)
    # Each note is a fixed sentence, such as "The solution did not build." None quotes any output, which could
    # leak a test's text to the team.
    notes = models.JSONField(default=list)
    # These two are null unless, when the job ended, a public board with the task had its `feedback` set to
    # `Board.Feedback.MESSAGES`. Each item of `failures` has the `name` and the `message` of a failed test.
    # `build_output` is one shortened string.
    failures = models.JSONField(null=True)
    build_output = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"Feedback {self.pk}"

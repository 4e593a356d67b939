"""Defines the status reports that tell the site which workers are running."""

from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone


class Worker(models.Model):
    """One worker's report on itself, which it renews every few seconds while it runs."""

    # The name is made of the worker's host and process id.
    name = models.CharField(primary_key=True, max_length=300)
    queues = models.JSONField(default=list)
    concurrency = models.PositiveIntegerField()
    started = models.DateTimeField()
    # `seen` is when the worker last renewed its report.
    seen = models.DateTimeField()
    # For a worker that runs evaluations, `engine_answers` says whether it can reach its Docker engine, and
    # `engine` describes that engine or says why it is unreachable. Other workers leave both fields empty.
    engine = models.TextField(blank=True)
    engine_answers = models.BooleanField(null=True)

    class Meta:
        ordering = ["-started"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_alive(self) -> bool:
        return timezone.now() - self.seen < timedelta(seconds=settings.LEADERBOARD_LEASE_SECONDS)

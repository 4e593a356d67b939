"""Defines the site's history of publications and corrections."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from leaderboard.models.runs import Run
from leaderboard.models.tasks import Task


class EventQuerySet(models.QuerySet["Event"]):
    def public(self) -> "EventQuerySet":
        """Returns the events that concern no hidden run or task.

        A withdrawal from a public board is included although its run is hidden. Callers must not name the run
        of such an event.
        """
        is_public_withdrawal = Q(kind=Event.Kind.WITHDRAWN, run__board__public=True)
        has_no_hidden_run = Q(run=None) | Q(run__in=Run.objects.public())
        has_no_hidden_task = Q(task=None) | Q(task__in=Task.objects.filter(boards__public=True))
        return self.filter(has_no_hidden_run | is_public_withdrawal, has_no_hidden_task)


class Event(models.Model):
    """One entry in the site's history: a publication or a correction."""

    class Kind(models.TextChoices):
        PUBLISHED = "published", "Published"
        REVISED = "revised", "New revision"
        EDITED = "edited", "Edited"
        WITHDRAWN = "withdrawn", "Withdrawn"
        REINSTATED = "reinstated", "Reinstated"
        VERIFIED = "verified", "Re-run here"
        DELETED = "deleted", "Deleted"
        STRUCK = "struck", "Tests struck"
        UNSTRUCK = "unstruck", "Strike undone"
        DISQUALIFIED = "disqualified", "Disqualified"
        REQUALIFIED = "requalified", "Disqualification undone"

    time = models.DateTimeField(default=timezone.now)
    kind = models.CharField(max_length=20, choices=Kind)
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="events")
    task = models.ForeignKey(Task, models.PROTECT, null=True, related_name="+")
    # The site writes `detail`, which says what changed, and an admin writes `reason`, which says why.
    detail = models.TextField(blank=True)
    reason = models.TextField(blank=True)

    objects = EventQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.detail}"

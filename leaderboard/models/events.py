"""Defines the site's history of publications and corrections."""

import msgspec
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from leaderboard.core.changed_values import RecordedChange
from leaderboard.core.recorded_standing import RecordedStanding
from leaderboard.models.runs import Run
from leaderboard.models.snapshots import Snapshot
from leaderboard.models.tasks import Task

# When a sync changes the strikes, its event has this reason. That tells it apart from an admin's event.
REGISTRY_REASON = "The registry's ignored_tests.json changed."


class EventQuerySet(models.QuerySet["Event"]):
    def public(self) -> "EventQuerySet":
        """Returns the events that concern no hidden run, task or snapshot.

        A withdrawal from a public board is included although its run is hidden. Callers must not name the run
        of such an event.
        """
        is_public_withdrawal = Q(kind=Event.Kind.WITHDRAWN, run__board__public=True)
        has_no_hidden_run = Q(run=None) | Q(run__in=Run.objects.public())
        has_no_hidden_task = Q(task=None) | Q(task__in=Task.objects.filter(boards__public=True))
        has_no_hidden_snapshot = Q(snapshot=None) | Q(snapshot__in=Snapshot.objects.public())
        has_strike_details = Exists(StrikeDetail.objects.filter(event=OuterRef("pk")))
        has_public_strike_details = Exists(StrikeDetail.objects.public().filter(event=OuterRef("pk")))
        return self.filter(
            has_no_hidden_run | is_public_withdrawal,
            has_no_hidden_task,
            has_no_hidden_snapshot,
            ~has_strike_details | has_public_strike_details,
        )

    def undoing_strikes_on(self, task_ids: list[str]) -> "EventQuerySet":
        """Returns the events in which an admin undid strikes on any of these tasks."""
        is_on_tasks = Q(task__in=task_ids) | Q(strike_details__task__in=task_ids)
        return self.filter(is_on_tasks, kind=Event.Kind.UNSTRUCK).exclude(reason=REGISTRY_REASON)


class Event(models.Model):
    """One entry in the site's history: a publication or a correction."""

    class Kind(models.TextChoices):
        PUBLISHED = "published", "Published"
        # A run is revised when another revision becomes its published one.
        REVISED = "revised", "New revision"
        # An edit keeps the run's revision, and changes something such as its id, board or configuration.
        EDITED = "edited", "Edited"
        WITHDRAWN = "withdrawn", "Withdrawn"
        REINSTATED = "reinstated", "Reinstated"
        VERIFIED = "verified", "Re-run here"
        DELETED = "deleted", "Deleted"
        STRUCK = "struck", "Tests struck"
        UNSTRUCK = "unstruck", "Strike undone"
        # This kind is for an event over several tasks that struck some tests and undid the strikes on others.
        STRIKES_CHANGED = "strikes_changed", "Strikes changed"
        DISQUALIFIED = "disqualified", "Disqualified"
        REQUALIFIED = "requalified", "Disqualification undone"
        CHALLENGE_ACCEPTED = "challenge_accepted", "Challenge accepted"
        CHALLENGE_RETRACTED = "challenge_retracted", "Challenge retracted"
        SNAPSHOT = "snapshot", "Snapshot"

    time = models.DateTimeField(default=timezone.now)
    kind = models.CharField(max_length=20, choices=Kind)
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="events")
    # An event over several tasks has no `task` and no `detail`. Its StrikeDetail rows describe it.
    task = models.ForeignKey(Task, models.PROTECT, null=True, related_name="+")
    snapshot = models.ForeignKey(Snapshot, models.CASCADE, null=True, related_name="+")
    # The site writes `detail`, which says what changed, and an admin writes `reason`, which says why.
    detail = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    # `changes_data` is a list of RecordedChange as JSON. Read it through `changes`.
    changes_data = models.JSONField(default=list)
    # `standing_data` is a RecordedStanding as JSON, or null. Read it through `standing`.
    standing_data = models.JSONField(null=True)

    objects = EventQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.detail}"

    @property
    def changes(self) -> list[RecordedChange]:
        """Returns the old and the new value of each thing that changed about the run.

        The list is not filtered for the public, so it may have values from boards that only staff see.
        """
        return msgspec.convert(self.changes_data, list[RecordedChange])

    @property
    def standing(self) -> RecordedStanding | None:
        """Returns the run's figures and rank just after the event, or None if they were not recorded.

        They may be from a board that only staff see.
        """
        if self.standing_data is None:
            return None
        return msgspec.convert(self.standing_data, RecordedStanding)


class StrikeDetailQuerySet(models.QuerySet["StrikeDetail"]):
    def public(self) -> "StrikeDetailQuerySet":
        return self.filter(task__in=Task.objects.filter(boards__public=True))


class StrikeDetail(models.Model):
    """The tests of one task that an event struck, or whose strikes it undid."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="strike_details")
    task = models.ForeignKey(Task, models.PROTECT, related_name="+")
    # The kind is Event.Kind.STRUCK or Event.Kind.UNSTRUCK. One sync can do both.
    kind = models.CharField(max_length=20)
    # The count is stored so that a list of events need not load the tests' names.
    test_count = models.PositiveIntegerField()
    tests = models.JSONField()

    objects = StrikeDetailQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.task_id} in event {self.event_id}"

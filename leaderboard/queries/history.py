"""Reads the history of publications and corrections, as the public may see it."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from leaderboard.models import Event, Run, Task


@dataclass(frozen=True)
class PublicEvent:
    """An event as the public sees it, which never names a withdrawn run."""

    time: datetime
    kind: Event.Kind
    # The run is None if the event concerns no run, and also if its run is withdrawn.
    run: Run | None
    task: Task | None
    # The site writes `detail`, and an admin writes `reason`.
    detail: str
    reason: str

    @classmethod
    def from_event(cls, event: Event) -> "PublicEvent":
        run_is_public = event.run is not None and not event.run.withdrawn
        return cls(
            time=event.time,
            kind=Event.Kind(event.kind),
            run=event.run if run_is_public else None,
            task=event.task,
            detail=event.detail,
            reason=event.reason,
        )


def history() -> QuerySet[Event]:
    """Returns the public events, newest first. Turn each into a PublicEvent before showing it."""
    return Event.objects.public().select_related("run__configuration", "task")

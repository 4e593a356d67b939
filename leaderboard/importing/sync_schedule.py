"""Decides when the registry is synced: when an admin asks, or every LEADERBOARD_SYNC_HOURS."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.names import without_credentials
from leaderboard.jobs import job_queue
from leaderboard.models import Job

logger = logging.getLogger(__name__)

SYNC_JOB = "sync_registry"

# After a failed sync, the next scheduled one starts within this time, even if LEADERBOARD_SYNC_HOURS is
# longer. A short outage then does not leave the site out of date for a day, say.
_DELAY_AFTER_FAILURE = timedelta(hours=1)


@dataclass(frozen=True)
class SyncStatus:
    # The source is the registry's URL or folder. Any user name and password are removed from the URL.
    source: str
    # This is the sync that is under way, or else the last one.
    job: Job | None
    # The sync repeats after this many hours. It is None if the sync never starts by itself.
    hours: float | None

    @property
    def is_under_way(self) -> bool:
        return self.job is not None and not self.job.is_finished

    @property
    def has_failed(self) -> bool:
        return self.job is not None and self.job.state == Job.State.FAILED

    @property
    def next_start(self) -> datetime | None:
        """Returns when the next sync is due, or None if the sync does not repeat or is under way.

        The time is worked out from the last sync's stored job, so restarting the site does not change it.
        """
        if self.hours is None or self.is_under_way:
            return None
        if self.job is None or self.job.finished is None:
            return timezone.now()
        delay = timedelta(hours=self.hours)
        if self.has_failed:
            delay = min(delay, _DELAY_AFTER_FAILURE)
        return self.job.finished + delay

    @property
    def is_due(self) -> bool:
        next_start = self.next_start
        return next_start is not None and next_start <= timezone.now()


def sync_status() -> SyncStatus:
    return SyncStatus(
        source=without_credentials(settings.LEADERBOARD_REGISTRY),
        job=Job.objects.filter(kind=SYNC_JOB).first(),
        hours=settings.LEADERBOARD_SYNC_HOURS,
    )


def start_sync() -> Job:
    """Queues a sync of LEADERBOARD_REGISTRY and returns its job, or returns the job of one under way."""
    with write_transaction():
        return Job.objects.unfinished().filter(kind=SYNC_JOB).first() or job_queue.enqueue(SYNC_JOB)


def start_sync_if_due() -> None:
    """Queues a sync if LEADERBOARD_SYNC_HOURS asks for one. Every worker calls this every few seconds."""
    if settings.LEADERBOARD_SYNC_HOURS is None or not sync_status().is_due:
        return
    with write_transaction():
        # Another worker may have started a sync, and even ended it, while this one waited for the lock.
        if sync_status().is_due:
            job = start_sync()
            logger.info("Job %s syncs the registry, as LEADERBOARD_SYNC_HOURS asks.", job.pk)

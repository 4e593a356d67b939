"""A lease is a worker's exclusive right to run a job. It ends unless the worker keeps renewing it."""

import logging
import threading
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple, Self
from uuid import UUID

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import F
from django.utils import timezone

from leaderboard.models import Job, QuotaUse

logger = logging.getLogger(__name__)

# The thread that renews a lease wakes this often. It saves any new progress, and renews the lease when due.
_HEARTBEAT_SECONDS = 0.3
# A lease is renewed this many times in each LEADERBOARD_LEASE_SECONDS, so one late renewal does not lose it.
_RENEWALS_PER_LEASE = 4

# This event is set once the worker in this process has been told to stop.
worker_is_stopping = threading.Event()


class LeaseLostError(Exception):
    """The job was cancelled or went to another worker, so this worker must store nothing."""


def lease_length() -> timedelta:
    return timedelta(seconds=settings.LEADERBOARD_LEASE_SECONDS)


class _JobProgress(NamedTuple):
    stage: str
    done: int
    total: int | None


class Lease:
    """A job's handler reports its progress and its end through this object.

    Inside a `with` block, a thread renews the lease and writes the progress. That thread has its own
    database connection, so the progress shows while the handler's transaction is still open.

    With `ends_with_worker`, that thread puts the job back in the queue when the worker is told to stop.
    """

    def __init__(self, job_id: int, token: UUID, *, ends_with_worker: bool = False) -> None:
        self.token = token
        self._job_id = job_id
        self._ends_with_worker = ends_with_worker
        # This query matches the job only for as long as the lease is held.
        self._held_job = Job.objects.filter(pk=job_id, lease=token, state=Job.State.RUNNING)
        self._progress = _JobProgress(stage="", done=0, total=None)
        self._lease_lost = threading.Event()
        self._stop_renewing = threading.Event()
        self._renewal_thread = threading.Thread(target=self._keep_renewing, daemon=True)

    def __enter__(self) -> Self:
        self._renewal_thread.start()
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._stop_renewing.set()
        self._renewal_thread.join()

    def progress(self, stage: str, done: int, total: int | None) -> None:
        """Keeps the progress in memory, from where the renewal thread saves it to the job's row.

        It raises LeaseLostError if that thread has found that the lease is lost.
        """
        if self._lease_lost.is_set():
            raise LeaseLostError
        self._progress = _JobProgress(stage=stage, done=done, total=total)

    def raise_if_lost(self) -> None:
        """Raises if the lease is lost. It asks the database, without waiting for the next renewal."""
        if not self._held_job.exists():
            raise LeaseLostError

    def finish(self, output: Sequence[str] = ()) -> None:
        """Marks the job as done, or raises if the lease is lost.

        Call it in the transaction that stores the job's results, so that they are never stored twice.
        """
        was_held = self._held_job.update(
            state=Job.State.DONE, finished=timezone.now(), output=list(output), errors=[]
        )
        if not was_held:
            raise LeaseLostError

    def fail(self, errors: list[str], *, site_is_at_fault: bool = False) -> None:
        """Marks the job as failed. If the site is at fault, it no longer counts against a team's quota."""
        with transaction.atomic():
            was_held = self._held_job.update(
                state=Job.State.FAILED,
                finished=timezone.now(),
                errors=errors,
                site_is_at_fault=site_is_at_fault,
            )
            if was_held and site_is_at_fault:
                QuotaUse.objects.filter(job=self._job_id).delete()

    def retry_later(self, errors: list[str], delay: timedelta) -> None:
        """Puts the job back in the queue. After the delay, a sweep sends a new Celery message for the job."""
        due = timezone.now() + delay
        self._held_job.update(
            state=Job.State.QUEUED,
            lease=None,
            resend_at=due,
            not_before=due,
            errors=errors,
            site_is_at_fault=True,
        )

    def _keep_renewing(self) -> None:
        seconds_between_renewals = settings.LEADERBOARD_LEASE_SECONDS / _RENEWALS_PER_LEASE
        written_progress = self._progress
        renewed_at = time.monotonic()
        while not self._stop_renewing.wait(_HEARTBEAT_SECONDS):
            if self._ends_with_worker and worker_is_stopping.is_set():
                self._hand_back()
                break
            renewal_is_due = time.monotonic() - renewed_at > seconds_between_renewals
            if renewal_is_due or self._progress != written_progress:
                written_progress = self._progress
                renewed_at = time.monotonic()
                self._renew(written_progress)
        connection.close()

    def _hand_back(self) -> None:
        """Gives up the lease and queues the job again. The unfinished attempt does not count."""
        try:
            self._held_job.update(
                state=Job.State.QUEUED, lease=None, resend_at=timezone.now(), attempts=F("attempts") - 1
            )
        except Error as error:
            logger.warning("A job could not be put back in the queue: %s", error)
        self._lease_lost.set()

    def _renew(self, progress: _JobProgress) -> None:
        try:
            was_held = self._held_job.update(
                stage=progress.stage,
                done=progress.done,
                total=progress.total,
                lease_until=timezone.now() + lease_length(),
            )
        except Error as error:
            logger.warning("A lease could not be renewed: %s", error)
            # The connection may be broken, so the next renewal opens a new one.
            connection.close()
            return
        if not was_held:
            self._lease_lost.set()

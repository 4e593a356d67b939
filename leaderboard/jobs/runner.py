"""Runs one job: claims it, calls its handler, and records a failure."""

import logging
from datetime import timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from leaderboard.core.errors import LeaderboardError, RetryableError, SiteFaultError, reporting_storage_faults
from leaderboard.core.names import printable
from leaderboard.jobs.leases import Lease, LeaseLostError, lease_length
from leaderboard.models import Job
from leaderboard.models.jobs import queue_of

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
# The delay before a retry grows by this much with each attempt, to give the fault time to pass.
_RETRY_DELAY_STEP = timedelta(seconds=3)


def run(job_id: int) -> None:
    """Runs the job, unless another worker is running it or has finished it."""
    lease_token = uuid4()
    if not _claim(job_id, lease_token):
        return
    job = Job.objects.get(pk=job_id)
    log_extra = {"fields": {"job": job_id, "kind": job.kind, "attempt": job.attempts}}
    logger.info("Job %s started.", job_id, extra=log_extra)
    # If the worker is told to stop, a job from the queue `evaluations` is interrupted and queued again,
    # because it can take hours. Any other job, such as an import, is allowed to finish.
    with Lease(job_id, lease_token, ends_with_worker=queue_of(job.kind) == "evaluations") as lease:
        try:
            _call_handler(job, lease)
        except LeaseLostError:
            logger.info("Job %s was cancelled or went to another worker.", job_id, extra=log_extra)
        except LeaderboardError as error:
            messages = [printable(message) for message in error.messages]
            if isinstance(error, RetryableError) and job.attempts < MAX_ATTEMPTS:
                lease.retry_later(messages, delay=job.attempts * _RETRY_DELAY_STEP)
            else:
                lease.fail(messages, site_is_at_fault=isinstance(error, SiteFaultError))
        except Exception as error:
            logger.exception("Job %s failed.", job_id, extra=log_extra)
            message = f"The site failed, not your input ({type(error).__name__}). Its log has the details."
            # A database that has restarted drops the job's connection, and is likely to work next time.
            if isinstance(error, OperationalError | InterfaceError) and job.attempts < MAX_ATTEMPTS:
                lease.retry_later([message], delay=job.attempts * _RETRY_DELAY_STEP)
            else:
                lease.fail([message], site_is_at_fault=True)


def _claim(job_id: int, lease_token: UUID) -> bool:
    """Takes a lease on a waiting job, and returns whether it got one. Only one worker's UPDATE can match."""
    waiting_job = Job.objects.waiting().filter(pk=job_id)
    updated_rows = waiting_job.update(
        state=Job.State.RUNNING,
        started=timezone.now(),
        lease=lease_token,
        lease_until=timezone.now() + lease_length(),
        attempts=F("attempts") + 1,
    )
    return updated_rows > 0


def _call_handler(job: Job, lease: Lease) -> None:
    with reporting_storage_faults("The worker's storage failed"):
        handler = import_string(settings.JOB_HANDLERS[job.kind])
        handler(lease, **job.arguments)

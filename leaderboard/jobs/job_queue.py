"""Long work that survives a lost message, a doubled one and a killed worker."""

import logging
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone
from django.utils.module_loading import import_string

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError, RetryableError, reporting_storage_faults
from leaderboard.core.names import printable
from leaderboard.jobs.leases import Lease, LeaseLostError, lease_length
from leaderboard.models import Job
from leaderboard.models.jobs import JobQuerySet, queue_of

logger = logging.getLogger(__name__)

TASK = "leaderboard.run_job"
MAX_ATTEMPTS = 3
_LONGEST_RESEND = timedelta(hours=1)
_RENEWAL_SECONDS = 0.5
_PAUSE = timedelta(seconds=3)

_unsent = ContextVar("unsent", default=False)


def enqueue(kind: str, **arguments: Any) -> Job:
    job = Job.objects.create(kind=kind, arguments=arguments, resend_at=timezone.now() + lease_length())
    _send(job)
    return job


def retry(job: Job, even_if_done: bool = False) -> None:
    stopped = [Job.State.FAILED, Job.State.CANCELLED, *([Job.State.DONE] if even_if_done else [])]
    fresh = {"attempts": 0, "errors": [], "finished": None, "stage": "", "done": 0, "total": None}
    if not Job.objects.filter(pk=job.pk, state__in=stopped).update(state=Job.State.QUEUED, **fresh):
        raise LeaderboardError("Only what has failed can be tried again.")
    _send(job)


def _send(job: Job) -> None:
    if not _unsent.get():
        transaction.on_commit(lambda: _send_now(job))


def _send_now(job: Job) -> bool:
    # Here, because Celery is slow to load and most commands never need it.
    from leaderboard.project.celery import app

    try:
        app.send_task(TASK, [job.pk], queue=queue_of(job.kind), retry=False)
    except Exception as error:
        logger.warning("The broker took no message for job %s. A sweep will send it again. %s", job.pk, error)
        return False
    return True


@contextmanager
def without_messages() -> Iterator[None]:
    """For a command that does its own jobs. If it dies, a worker's sweep still finds them."""
    token = _unsent.set(True)
    try:
        yield
    finally:
        _unsent.reset(token)


def cancel(jobs: JobQuerySet) -> int:
    """A worker that is on one of them loses its lease, and so stores nothing."""
    return jobs.unfinished().update(state=Job.State.CANCELLED, lease=None, finished=timezone.now())


def run(job_id: int) -> None:
    """Does the job, unless another worker has it or has done it."""
    token = uuid4()
    claim = {"lease": token, "lease_until": timezone.now() + lease_length(), "attempts": F("attempts") + 1}
    if not Job.objects.waiting().filter(pk=job_id).update(state=Job.State.RUNNING, **claim):
        return
    job = Job.objects.get(pk=job_id)
    fields = {"job": job_id, "kind": job.kind, "attempt": job.attempts}
    logger.info("Job %s started.", job_id, extra={"fields": fields})
    with Lease(job_id, token) as lease:
        try:
            _handle(job, lease)
        except LeaseLostError:
            logger.info("Job %s was cancelled or went to another worker.", job_id, extra={"fields": fields})
        except LeaderboardError as error:
            again = isinstance(error, RetryableError) and job.attempts < MAX_ATTEMPTS
            lease.fail(
                list(map(printable, error.messages)), retry_in=job.attempts * _PAUSE if again else None
            )
        except Exception as error:
            logger.exception("Job %s failed.", job_id, extra={"fields": fields})
            lease.fail(
                [f"The site failed, not your input ({type(error).__name__}). Its log has the details."]
            )


def _handle(job: Job, lease: Lease) -> None:
    with reporting_storage_faults("The worker's storage failed"):
        import_string(settings.JOB_HANDLERS[job.kind])(lease, **job.arguments)


def take_back_abandoned() -> None:
    if Job.objects.abandoned().exists():
        # A long write can keep a live worker from renewing. Wait for it to end, and then for the renewal.
        with write_transaction():
            pass
        time.sleep(_RENEWAL_SECONDS)
        now = timezone.now()
        lost = [f"The worker stopped {MAX_ATTEMPTS} times during this job. It may be short of memory."]
        hopeless = Job.objects.abandoned().filter(attempts__gte=MAX_ATTEMPTS)
        hopeless.update(state=Job.State.FAILED, lease=None, errors=lost, finished=now)
        Job.objects.abandoned().update(state=Job.State.QUEUED, lease=None, resend_at=now)


def stalled(queues: list[str]) -> list[Job]:
    """The waiting jobs of the queues in which nothing runs."""
    jobs = list(Job.objects.unfinished().only("kind", "state"))
    busy = {queue_of(job.kind) for job in jobs if job.state == Job.State.RUNNING}
    return [job for job in jobs if queue_of(job.kind) in set(queues) - busy]


def sweep(lost: Collection[Job] = ()) -> None:
    """Takes jobs back from dead workers, and repeats the messages that are `lost` or overdue."""
    take_back_abandoned()
    now = timezone.now()
    for job in Job.objects.waiting().filter(Q(resend_at__lte=now) | Q(pk__in=[j.pk for j in lost])).reverse():
        if not _send_now(job):
            return
        # Ever more rarely, since a job in a long queue is not lost.
        pause = min(max(now - job.created, lease_length()), _LONGEST_RESEND)
        Job.objects.filter(pk=job.pk, resend_at=job.resend_at).update(resend_at=now + pause)

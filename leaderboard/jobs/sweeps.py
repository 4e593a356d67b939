"""Recovers the jobs whose worker died or whose message was lost."""

import time
from collections.abc import Collection
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from leaderboard.actions.transactions import write_transaction
from leaderboard.jobs.broker import send_message
from leaderboard.jobs.leases import lease_length
from leaderboard.jobs.runner import MAX_ATTEMPTS
from leaderboard.models import Job, QuotaUse
from leaderboard.models.jobs import queue_of

# A job that is still waiting gets another Celery message at least this often.
_LONGEST_RESEND_DELAY = timedelta(hours=1)
# A sweep waits this long before it requeues a job whose lease has expired. If the job's worker is still
# alive, that is long enough for it to renew the lease.
_RENEWAL_WAIT_SECONDS = 0.5


def sweep(lost: Collection[Job] = ()) -> None:
    """Requeues dead workers' jobs, and sends a new Celery message for each waiting job past its `resend_at`.

    `lost` names waiting jobs whose message is thought to be lost. They get a new message at once.
    """
    take_back_abandoned()
    now = timezone.now()
    needs_message = Q(resend_at__lte=now) | Q(pk__in=[job.pk for job in lost])
    for job in Job.objects.waiting().filter(needs_message).order_by("id"):
        if not send_message(job):
            # The broker is down, so the remaining jobs stay due for the next sweep.
            return
        # The older the job, the longer until its next message. It is probably just behind many other jobs,
        # and frequent messages would only pile up in the broker.
        age = now - job.created
        delay = min(max(age, lease_length()), _LONGEST_RESEND_DELAY)
        Job.objects.filter(pk=job.pk, resend_at=job.resend_at).update(resend_at=now + delay)


def take_back_abandoned() -> None:
    """Requeues each running job whose lease has expired, or fails it if it has no attempt left."""
    if not Job.objects.abandoned().exists():
        return
    # A long write can keep a live worker from renewing its lease. The empty transaction waits for that write
    # to end, and the sleep gives the worker time to renew.
    with write_transaction():
        pass
    time.sleep(_RENEWAL_WAIT_SECONDS)

    now = timezone.now()
    message = f"The worker stopped {MAX_ATTEMPTS} times during this job. It may be short of memory."
    out_of_attempts = Job.objects.abandoned().filter(attempts__gte=MAX_ATTEMPTS)
    with write_transaction():
        # These failures are the site's fault, so the jobs no longer count against their teams' quotas.
        QuotaUse.objects.filter(job__in=out_of_attempts).delete()
        out_of_attempts.update(
            state=Job.State.FAILED, lease=None, errors=[message], site_is_at_fault=True, finished=now
        )
    Job.objects.abandoned().update(state=Job.State.QUEUED, lease=None, resend_at=now)


def stalled_jobs(queues: list[str]) -> list[Job]:
    """Returns the jobs that wait in any of these queues while no job of that queue is running."""
    unfinished_jobs = list(Job.objects.unfinished().only("kind", "state"))
    busy_queues = {queue_of(job.kind) for job in unfinished_jobs if job.state == Job.State.RUNNING}
    idle_queues = set(queues) - busy_queues
    return [job for job in unfinished_jobs if queue_of(job.kind) in idle_queues]

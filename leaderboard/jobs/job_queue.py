"""Queues, retries and cancels jobs."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.db import transaction
from django.utils import timezone

from leaderboard.core.errors import LeaderboardError
from leaderboard.jobs.broker import send_message
from leaderboard.jobs.leases import lease_length
from leaderboard.models import Job, Team
from leaderboard.models.jobs import JobQuerySet

# This is true inside `without_notifying_workers`, where queueing a job sends no Celery message.
_messages_are_off = ContextVar("messages_are_off", default=False)


def enqueue(kind: str, *, team: Team | None = None, **arguments: Any) -> Job:
    """Queues a job. A worker will call the function that JOB_HANDLERS[kind] names, with `arguments`."""
    job = Job.objects.create(
        kind=kind, team=team, arguments=arguments, resend_at=timezone.now() + lease_length()
    )
    _send_after_commit(job)
    return job


def retry(job: Job, even_if_done: bool = False) -> None:
    """Queues a failed or cancelled job again, with its attempts and progress reset.

    With `even_if_done`, a job that succeeded may be queued again too.
    """
    retryable_states = [Job.State.FAILED, Job.State.CANCELLED]
    if even_if_done:
        retryable_states.append(Job.State.DONE)
    was_queued = Job.objects.filter(pk=job.pk, state__in=retryable_states).update(
        state=Job.State.QUEUED,
        attempts=0,
        errors=[],
        not_before=None,
        finished=None,
        stage="",
        done=0,
        total=None,
    )
    if not was_queued:
        raise LeaderboardError("Only what has failed can be tried again.")
    _send_after_commit(job)


def cancel(jobs: JobQuerySet) -> int:
    """Cancels the unfinished jobs among `jobs`, and returns their number.

    A worker that is running one of them loses its lease, and so stores nothing.
    """
    return jobs.unfinished().update(state=Job.State.CANCELLED, lease=None, finished=timezone.now())


@contextmanager
def without_notifying_workers() -> Iterator[None]:
    """Keeps workers from being told about the jobs that the block queues.

    A management command uses this when it runs the jobs in its own process. If the command dies, a worker's
    sweep still finds the jobs.
    """
    reset_token = _messages_are_off.set(True)
    try:
        yield
    finally:
        _messages_are_off.reset(reset_token)


def _send_after_commit(job: Job) -> None:
    # A worker that got the message before the commit would find no such job.
    if not _messages_are_off.get():
        transaction.on_commit(lambda: send_message(job))

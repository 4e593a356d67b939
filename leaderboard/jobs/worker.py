"""What a Celery worker runs: one task for every kind of job, and a sweep."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from celery import shared_task
from celery.signals import worker_ready
from django.conf import settings
from django.db import Error, close_old_connections
from django.utils.module_loading import import_string

from leaderboard.jobs import job_queue
from leaderboard.jobs.presence import Presence
from leaderboard.models import Job
from leaderboard.project.scratch import clear_old_scratch

logger = logging.getLogger(__name__)


@shared_task(name=job_queue.TASK)
def run_job(job_id: int) -> None:
    # A thread keeps its connection between jobs, and the database may have restarted since.
    close_old_connections()
    job_queue.run(job_id)


@contextmanager
def tending(presence: Presence) -> Iterator[None]:
    """Sweeps and reports for as long as the worker runs."""
    stop = threading.Event()
    thread = threading.Thread(target=_tend, args=(presence, stop), daemon=True)
    worker_ready.connect(lambda **signal: thread.start(), weak=False)
    try:
        yield
    finally:
        stop.set()
        if thread.is_alive():
            thread.join(1)


def _tend(presence: Presence, stop: threading.Event) -> None:
    clear_old_scratch()
    # The worker before this one may have died with messages in hand.
    suspect: list[Job] | None = None
    while not stop.is_set():
        try:
            close_old_connections()
            # A job that waits through two sweeps beside an idle worker has lost its message.
            idle = job_queue.stalled(presence.queues)
            job_queue.sweep(lost=idle if suspect is None else set(idle) & set(suspect))
            suspect = idle
            for name in settings.JOB_SWEEPS:
                import_string(name)()
            presence.renew()
        except Exception:
            logger.exception("The sweep failed.")
        stop.wait(min(settings.LEADERBOARD_LEASE_SECONDS / 4, 5))
    with suppress(Error):
        presence.end()

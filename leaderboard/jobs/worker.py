"""Defines the single Celery task that runs all kinds of job, and the thread in which a worker sweeps."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from celery import shared_task
from celery.signals import worker_ready, worker_shutting_down
from django.conf import settings
from django.db import Error, close_old_connections
from django.utils.module_loading import import_string

from leaderboard.jobs import fairness, sweeps
from leaderboard.jobs.broker import CELERY_TASK_NAME
from leaderboard.jobs.leases import worker_is_stopping
from leaderboard.jobs.worker_row import WorkerRowWriter
from leaderboard.models import Job

logger = logging.getLogger(__name__)

# A worker sweeps at least this many times in each LEADERBOARD_LEASE_SECONDS, to notice abandoned jobs soon.
_SWEEPS_PER_LEASE = 4
_MAX_SECONDS_BETWEEN_SWEEPS = 5
# A stopping worker sweeps this often, to remove the containers of the jobs that it has given up.
_SECONDS_BETWEEN_SWEEPS_WHILE_STOPPING = 0.5
# A sweep can be stuck on the database or the container engine, and must not hold up the worker's exit.
_EXIT_WAIT_SECONDS = 1


@shared_task(name=CELERY_TASK_NAME)
def run_job(job_id: int) -> None:
    # A thread keeps its connection between jobs, and the database may have restarted since.
    close_old_connections()
    fairness.run_in_turn(job_id)


@contextmanager
def sweeping_in_background(row_writer: WorkerRowWriter) -> Iterator[None]:
    """Runs a thread that sweeps, and that marks this worker as alive in its `Worker` row.

    The thread starts when Celery is ready, and stops when the block ends.
    """
    stop = threading.Event()
    thread = threading.Thread(target=_keep_sweeping, args=(row_writer, stop), daemon=True)
    worker_ready.connect(lambda **signal_arguments: thread.start(), weak=False)
    worker_shutting_down.connect(lambda **signal_arguments: worker_is_stopping.set(), weak=False)
    try:
        yield
    finally:
        stop.set()
        worker_is_stopping.set()
        if thread.is_alive():
            thread.join(timeout=_EXIT_WAIT_SECONDS)


def _keep_sweeping(row_writer: WorkerRowWriter, stop: threading.Event) -> None:
    seconds_between_sweeps = min(
        settings.LEADERBOARD_LEASE_SECONDS / _SWEEPS_PER_LEASE, _MAX_SECONDS_BETWEEN_SWEEPS
    )
    stalled_at_last_sweep: set[Job] | None = None
    while not stop.is_set():
        try:
            close_old_connections()
            # A job is stalled if it waits while nothing in its queue is running.
            stalled_jobs = set(sweeps.stalled_jobs(row_writer.queues))
            if stalled_at_last_sweep is None:
                # This is the first sweep. An earlier worker may have taken the stalled jobs' Celery messages
                # and died, so they are sent again at once.
                lost_jobs = stalled_jobs
            else:
                # If a job is stalled at two sweeps in a row, its Celery message has probably been lost.
                lost_jobs = stalled_jobs & stalled_at_last_sweep
            sweeps.sweep(lost=lost_jobs)
            stalled_at_last_sweep = stalled_jobs

            for function_path in settings.JOB_SWEEPS:
                other_sweep = import_string(function_path)
                other_sweep()
            row_writer.renew()
        except Exception:
            logger.exception("The sweep failed.")
        if worker_is_stopping.wait(seconds_between_sweeps):
            stop.wait(_SECONDS_BETWEEN_SWEEPS_WHILE_STOPPING)
    with suppress(Error):
        row_writer.end()

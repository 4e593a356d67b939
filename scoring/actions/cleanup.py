"""Cleans up after evaluations and challenges that were interrupted or deleted."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from leaderboard.actions.stored_files import drop_file_references
from leaderboard.core.errors import RetryableError
from leaderboard.jobs import job_queue
from leaderboard.jobs.leases import Lease
from leaderboard.models import Job
from scoring.actions.connection import connect
from scoring.models import Challenge, Evaluation, Feedback, TaskEvaluation

if TYPE_CHECKING:
    from scoring.sandbox.engine import Engine

_SWEEP_TIMEOUT_SECONDS = 60


def live_leases() -> set[str]:
    """Returns the lease tokens of all running jobs. `Engine.sweep` spares these jobs' containers and images.

    An expired lease counts too, because the job's worker may only be slow. It stops counting once the job is
    put back in the queue or has failed.
    """
    tokens = Job.objects.filter(state=Job.State.RUNNING).values_list("lease", flat=True)
    return {str(token) for token in tokens}


@contextmanager
def sweeping_before_and_after(
    engine: "Engine", work: TaskEvaluation | Challenge | Feedback, lease: Lease
) -> Iterator[None]:
    """Removes the containers and images of ended jobs before the block, and those of this job after it.

    If the worker dies or the engine fails in between, `work.needs_sweep` stays set, so that `sweep` below
    cleans up later.
    """
    this_row = type(work).objects.filter(job=work.job_id)
    this_row.update(needs_sweep=True)
    try:
        engine.sweep(live_leases)
        yield
    finally:
        with suppress(RetryableError):
            engine.sweep(lambda: live_leases() - {engine.lease_token})
            # If another worker has taken over the job, only that worker may clear `needs_sweep`.
            this_row.filter(job__lease=lease.token).update(needs_sweep=False)


def sweep() -> None:
    """Removes the containers and images of evaluations, challenges and feedback that did not clean up.

    Docker is contacted only if one of them has `needs_sweep` set and its job is not running. So a site that
    evaluates nothing needs no Docker.
    """
    for model in (TaskEvaluation, Challenge, Feedback):
        interrupted = model.objects.filter(needs_sweep=True).exclude(job__state=Job.State.RUNNING)
        # The ids are read before the sweep, because the sweep leaves the containers of running jobs alone. A
        # job that stops during the sweep may still have containers, and so must keep `needs_sweep`.
        job_ids = list(interrupted.values_list("job", flat=True))
        if not job_ids:
            continue
        # If the engine does not answer, the rows keep `needs_sweep` and the next sweep tries again.
        with suppress(RetryableError), closing(connect(timeout=_SWEEP_TIMEOUT_SECONDS)) as engine:
            engine.sweep(live_leases)
            interrupted.filter(job__in=job_ids).update(needs_sweep=False)


def release_files_and_cancel_job(instance: Evaluation | TaskEvaluation, **signal_arguments: object) -> None:
    """Releases the stored files and cancels the job of a row that is being deleted (`pre_delete`)."""
    drop_file_references(instance.file_owner)
    if instance.job_id is not None:
        job_queue.cancel(Job.objects.filter(pk=instance.job_id))


def cancel_challenge_job(instance: Challenge, **signal_arguments: object) -> None:
    """Cancels the job of a challenge that is being deleted (`pre_delete`)."""
    if instance.job_id is not None:
        job_queue.cancel(Job.objects.filter(pk=instance.job_id))

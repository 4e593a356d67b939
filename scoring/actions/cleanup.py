"""Cleans up after evaluations that were interrupted or deleted."""

from contextlib import closing, suppress

from leaderboard.actions.stored_files import drop_file_references
from leaderboard.core.errors import RetryableError
from leaderboard.jobs import job_queue
from leaderboard.models import Job
from scoring.actions.connection import connect
from scoring.models import Evaluation, TaskEvaluation

_SWEEP_TIMEOUT_SECONDS = 60


def live_leases() -> set[str]:
    """Returns the lease tokens of all running jobs.

    An expired lease counts too, because until a sweep takes the job back, its worker may only be slow.
    """
    tokens = Job.objects.filter(state=Job.State.RUNNING).values_list("lease", flat=True)
    return {str(token) for token in tokens}


def sweep() -> None:
    """Removes the containers and images of tasks that stopped without cleaning up.

    Docker is contacted only if there is such a task, so a site that runs no evaluations does not need it.
    """
    interrupted_tasks = TaskEvaluation.objects.filter(needs_sweep=True).exclude(job__state=Job.State.RUNNING)
    # The ids are read before the sweep, because a task that stops during it must keep `needs_sweep`.
    interrupted_ids = list(interrupted_tasks.values_list("pk", flat=True))
    if not interrupted_ids:
        return
    # If the engine does not answer, the tasks keep `needs_sweep` and the next sweep tries again.
    with suppress(RetryableError), closing(connect(timeout=_SWEEP_TIMEOUT_SECONDS)) as engine:
        engine.sweep(live_leases)
        interrupted_tasks.filter(pk__in=interrupted_ids).update(needs_sweep=False)


def release_files_and_cancel_job(instance: Evaluation | TaskEvaluation, **signal_arguments: object) -> None:
    """Releases the stored files and cancels the job of a row that is being deleted (`pre_delete`)."""
    drop_file_references(instance.file_owner)
    if instance.job_id is not None:
        job_queue.cancel(Job.objects.filter(pk=instance.job_id))

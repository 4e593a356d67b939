"""Removing what dead workers left on the engine."""

from contextlib import closing, suppress

from leaderboard.actions.stored_files import drop_file_references
from leaderboard.core.errors import RetryableError
from leaderboard.jobs.job_queue import cancel
from leaderboard.models import Job
from scoring.actions.connection import connect
from scoring.models import Evaluation, TaskEvaluation


def live_leases() -> set[str]:
    # Even those that have run out: until a sweep takes the job back, its worker may be only slow.
    return set(map(str, Job.objects.filter(state=Job.State.RUNNING).values_list("lease", flat=True)))


def sweep() -> None:
    """Asks the engine only when a task stopped without cleaning up."""
    stopped = TaskEvaluation.objects.filter(needs_sweep=True).exclude(job__state=Job.State.RUNNING)
    if keys := list(stopped.values_list("pk", flat=True)):
        with suppress(RetryableError), closing(connect(timeout=60)) as engine:
            engine.sweep(live_leases)
            stopped.filter(pk__in=keys).update(needs_sweep=False)


def let_go(instance: Evaluation | TaskEvaluation, **signal: object) -> None:
    """Of its files and its job, when it is deleted."""
    drop_file_references(instance.owner)
    cancel(Job.objects.filter(pk=instance.job_id or 0))

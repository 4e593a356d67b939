"""Says what an evaluation is waiting for. Its page and the commands give the same advice."""

from enum import StrEnum

from django.utils import timezone

from leaderboard.core.display import plural
from leaderboard.models import Job, Worker
from leaderboard.models.jobs import queue_of
from scoring.models import TaskState
from scoring.queries.status import EvaluationStatus

# The first text of each pair follows "1 task", and the second follows a plural such as "2 tasks".
_ADVICE_BY_STATE = {
    TaskState.HELD: (
        "is held for review. Accept it or reject it.",
        "are held for review. Accept or reject each.",
    ),
    TaskState.INCONCLUSIVE: (
        "is inconclusive. Mend the cause and retry it.",
        "are inconclusive. Mend the causes and retry them.",
    ),
    TaskState.ERROR: (
        "could not be evaluated. Mend the cause and retry it.",
        "could not be evaluated. Mend the causes and retry them.",
    ),
    TaskState.CANCELLED: ("was cancelled. You can retry it.", "were cancelled. You can retry them."),
}


class Wait(StrEnum):
    """A reason why none of an unfinished evaluation's jobs is being done."""

    # No live worker serves the job's queue.
    NO_WORKER = "no_worker"
    # The workers of that queue are running as many jobs as they can.
    BUSY_WORKERS = "busy_workers"
    # A job failed for a reason that may be temporary, and pauses before its next attempt.
    NEXT_ATTEMPT = "next_attempt"
    # A worker has room for the job, but has not taken it yet.
    FREE_WORKER = "free_worker"


def reason_for_waiting(status: EvaluationStatus) -> Wait | None:
    """Returns why the evaluation waits, or None if it is over or one of its jobs is being done."""
    now = timezone.now()
    unfinished_jobs = [job for job in status.all_jobs if not job.is_finished]
    if not unfinished_jobs or any(_is_being_done(job) for job in unfinished_jobs):
        return None
    if all(job.is_pausing_before_retry for job in unfinished_jobs):
        return Wait.NEXT_ATTEMPT
    queue = queue_of(unfinished_jobs[0].kind)
    workers = [worker for worker in Worker.objects.all() if worker.is_alive and queue in worker.queues]
    if not workers:
        return Wait.NO_WORKER
    running_jobs = Job.objects.filter(state=Job.State.RUNNING, lease_until__gte=now)
    busy_count = sum(queue_of(kind) == queue for kind in running_jobs.values_list("kind", flat=True))
    if busy_count >= sum(worker.concurrency for worker in workers):
        return Wait.BUSY_WORKERS
    return Wait.FREE_WORKER


def _is_being_done(job: Job) -> bool:
    """Returns whether the job is really being done.

    A job whose worker has died still has the state RUNNING, so this also checks that its lease has not ended.
    """
    has_lease = job.lease_until is not None and job.lease_until >= timezone.now()
    return job.state == Job.State.RUNNING and has_lease


def advice_on_tasks(status: EvaluationStatus) -> list[str]:
    """Returns a line for each kind of task that waits for an admin, with what the admin can do."""
    # Once the evaluation's results are being made into a draft, no task can be reviewed or retried any more.
    if status.draft_is_started:
        return []
    lines = []
    for state, count in status.task_counts.items():
        if state in _ADVICE_BY_STATE:
            for_one, for_several = _ADVICE_BY_STATE[state]
            lines.append(f"{plural(count, 'task')} {for_one if count == 1 else for_several}")
    return lines

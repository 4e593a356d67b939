"""What an admin can do to an evaluation, and what follows when its tasks change."""

from leaderboard.actions.history import checked_reason, record_event
from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.core.display import task_percent
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.evidence import Evidence
from leaderboard.core.flags import FlagCode
from leaderboard.importing import inbox
from leaderboard.jobs import job_queue
from leaderboard.models import Event, Flag, Job, Revision
from scoring.models import RETRIABLE, Evaluation, State, TaskEvaluation
from scoring.queries.progress import Status, find_status, find_task
from scoring.queries.verification import Check, verification_of

_CLOSED = "Its draft is made. Discard that upload first, to change the evaluation."


def settle(key: int) -> None:
    """Call it in the transaction that changed a task."""
    status = find_status(key)
    if status.evaluation.revision:
        _show_verification(status, status.evaluation.revision)
    elif status.can_conclude and not status.unsettled:
        _conclude(status)


def cancel(key: int) -> None:
    with write_transaction():
        job_queue.cancel(Job.objects.filter(pk__in=[job.pk for job in find_status(key).jobs]))
        if (status := find_status(key)).evaluation.revision:
            _show_verification(status, status.evaluation.revision)


def retry(key: int, task_id: str = "") -> None:
    """Every task that has no verdict, or one of them. Finished tasks are not repeated."""
    with write_transaction():
        if (status := find_status(key)).is_closed:
            raise LeaderboardError(_CLOSED)
        tasks = [task for task in status.tasks if task.state in RETRIABLE and task_id in ("", task.task_id)]
        stopped = [job for job in status.own_jobs if job.state in (Job.State.FAILED, Job.State.CANCELLED)]
        if not tasks and (task_id or not stopped):
            raise LeaderboardError(
                "Only what has failed, was cancelled or is inconclusive can be tried again."
            )
        cleared: dict[str, object] = {
            "eval_blob": "",
            "passed": None,
            "total": None,
            "audit": [],
            "wanting": [],
            "notes": [],
            "review": "",
        }
        TaskEvaluation.objects.filter(pk__in=[task.pk for task in tasks]).update(**cleared)
        for job in [task.job for task in tasks if task.job] or stopped:
            job_queue.retry(job, even_if_done=True)
        settle(key)


def review(key: int, task_id: str, accept: bool, reason: str = "") -> None:
    """A rejected solution is disqualified on its task, or in a verification counts as a mismatch."""
    with write_transaction():
        if find_status(key).is_closed:
            raise LeaderboardError(_CLOSED)
        if not (task := find_task(key, task_id)).audit or task.state in (State.QUEUED, State.RUNNING):
            raise LeaderboardError(f"{task_id} is not held for review.")
        decision = TaskEvaluation.Review.ACCEPTED if accept else TaskEvaluation.Review.REJECTED
        TaskEvaluation.objects.filter(pk=task.pk).update(
            review=decision, review_reason="" if accept else checked_reason(reason)
        )
        settle(key)


def override(key: int) -> None:
    """Makes the draft as things stand. Tasks without a verdict are flagged in it."""
    with write_transaction():
        if not (status := find_status(key)).can_conclude:
            raise LeaderboardError(
                "A draft needs a finished evaluation with at least one result, and no draft yet."
            )
        _conclude(status)


def delete(key: int) -> None:
    """With its stored files. A draft or a run that it made stays, and so does a verification's verdict."""
    with write_transaction():
        status = find_status(key)
        if status.is_active or any(task.needs_sweep for task in status.tasks):
            raise LeaderboardError("Cancel it first, and let its containers be removed.")
        if status.evaluation.revision and any(task.eval_blob for task in status.tasks):
            raise LeaderboardError("A verification with results is part of its run's public record.")
        inbox.drop(status.evaluation.stored_as)
        Evaluation.objects.filter(pk=key).delete()
        Job.objects.filter(pk__in=[job.pk for job in status.jobs]).delete()


def _conclude(status: Status) -> None:
    evaluation = status.evaluation
    Evaluation.objects.filter(pk=evaluation.pk).update(
        last_job=job_queue.enqueue("conclude_evaluation", key=evaluation.pk)
    )


def _show_verification(status: Status, revision: Revision) -> None:
    """The claimed scores stand. Only the flags and the evidence follow the checks."""
    found = verification_of(revision)
    revision.flags.filter(code=FlagCode.NOT_REPRODUCED).delete()
    Flag.objects.bulk_create(
        Flag(revision=revision, task=check.task, code=FlagCode.NOT_REPRODUCED, message=_mismatch(check))
        for check in found.mismatches
    )
    evidence = Evidence.REPRODUCED if found.reproduced else Evidence(revision.imported_evidence)
    if found.mismatches and evidence is Evidence.REPRODUCED:
        evidence = Evidence.TESTS
    Revision.objects.filter(pk=revision.pk).update(evidence=evidence)
    if found.checks and not status.is_active and status.evaluation.announced != found.summary:
        Evaluation.objects.filter(pk=status.evaluation.pk).update(announced=found.summary)
        record_event(Event.Kind.VERIFIED, f"{found.summary}.", run=revision.run)
    bump_data_version()


def _mismatch(check: Check) -> str:
    if check.rejection:
        return f"Re-run here, its solution was rejected on review. {check.rejection}"
    claimed, reproduced = check.comparison.claimed, check.comparison.reproduced
    tests = f" Tests that differ: {count:,}." if (count := check.comparison.differing) else ""
    return (
        f"It claims {task_percent(claimed)}, and scored {task_percent(reproduced)} when re-run here.{tests}"
    )

"""What an admin or a team can do to an evaluation, and what follows when its tasks change."""

from leaderboard.actions.history import checked_reason
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.importing import inbox
from leaderboard.jobs import job_queue
from leaderboard.models import Job, StorageUse
from scoring.actions.verifying import publish_verification
from scoring.models import Control, Evaluation, TaskEvaluation, TaskState
from scoring.queries.status import EvaluationStatus, find_status, find_task_evaluation


def follow_up_task_change(evaluation_id: int) -> None:
    """Takes the next step after one of an evaluation's tasks has changed.

    A verification, which is an evaluation with a `revision` to check, publishes its verdicts so far. The
    evaluation of a new run queues the job that makes its draft, once every task has a verdict. Call this in
    the transaction that changed the task, so that a crash cannot skip the step.
    """
    status = find_status(evaluation_id)
    if status.evaluation.revision:
        publish_verification(status, status.evaluation.revision)
    elif status.can_make_draft and not status.tasks_without_verdict:
        _enqueue_draft_job(evaluation_id)


def cancel(evaluation_id: int) -> None:
    with write_transaction():
        job_ids = [job.pk for job in find_status(evaluation_id).all_jobs]
        job_queue.cancel(Job.objects.filter(pk__in=job_ids))
        cancelled_status = find_status(evaluation_id)
        if cancelled_status.evaluation.revision:
            publish_verification(cancelled_status, cancelled_status.evaluation.revision)


def retry(evaluation_id: int, task_id: str = "", *, include_inconclusive: bool = True) -> None:
    """Queues again the tasks that failed, were cancelled or are inconclusive. `task_id` picks one of them.

    A task is inconclusive if its score may be too low through no fault of the solution: a test branch lacked
    a package, or the original fails too many tests here. If no task is named and none can be retried, this
    queues the job that finds the solutions or the job that makes the draft, whichever failed or was
    cancelled.
    """
    with write_transaction():
        status = find_status(evaluation_id)
        _refuse_if_draft_started(status)
        tasks = status.retryable_tasks
        if not include_inconclusive:
            tasks = [task for task in tasks if task.state is not TaskState.INCONCLUSIVE]
        if task_id:
            tasks = [task for task in tasks if task.task_id == task_id]
        jobs = [task.job for task in tasks if task.job]
        if not jobs and not task_id:
            jobs = status.stopped_evaluation_jobs
        if not jobs and not include_inconclusive:
            raise LeaderboardError("You can retry only what has failed or was cancelled.")
        if not jobs:
            raise LeaderboardError(
                "Only what has failed, was cancelled or is inconclusive can be tried again."
            )
        for task in tasks:
            _forget_result(task)
        for job in jobs:
            # An inconclusive task's job ended in the state DONE, and must run again all the same.
            job_queue.retry(job, even_if_done=True)
        follow_up_task_change(evaluation_id)


def review(evaluation_id: int, task_id: str, *, accept: bool, reason: str = "") -> None:
    """Accepts or rejects a solution that is held for review because its score is in doubt.

    A rejected solution is disqualified on its task. In a verification, its task counts as not matching the
    result that the run claims.
    """
    with write_transaction():
        _refuse_if_draft_started(find_status(evaluation_id))
        task = find_task_evaluation(evaluation_id, task_id)
        if not task.audit or task.is_active:
            raise LeaderboardError(f"{task_id} is not held for review.")
        if accept:
            task.review = TaskEvaluation.Review.ACCEPTED
            task.review_reason = ""
        else:
            task.review = TaskEvaluation.Review.REJECTED
            task.review_reason = checked_reason(reason)
        task.save(update_fields=["review", "review_reason"])
        follow_up_task_change(evaluation_id)


def make_draft_anyway(evaluation_id: int) -> None:
    """Starts the draft without waiting for a verdict on every task. The draft flags tasks that have none."""
    with write_transaction():
        if not find_status(evaluation_id).can_make_draft:
            raise LeaderboardError(
                "A draft needs a finished evaluation with at least one result, and no draft yet."
            )
        _enqueue_draft_job(evaluation_id)


def delete(evaluation_id: int) -> None:
    """Deletes the evaluation with its jobs and its stored files. A draft or a run that it made stays."""
    with write_transaction():
        status = find_status(evaluation_id)
        if status.deletion_refusal:
            raise LeaderboardError(status.deletion_refusal)
        inbox.drop(status.evaluation.stored_as)
        if status.evaluation.upload:
            # The draft keeps the same files, so they still count towards the team's storage quota.
            StorageUse.objects.filter(job=status.evaluation.job).update(
                job=None, upload=status.evaluation.upload
            )
        Evaluation.objects.filter(pk=evaluation_id).delete()
        Job.objects.filter(pk__in=[job.pk for job in status.all_jobs]).delete()


def _forget_result(task: TaskEvaluation) -> None:
    """Clears the task's result before a retry, and deletes a control that made the task inconclusive."""
    if task.control_problem:
        # The original may have failed for a temporary reason, so it is tested again too.
        Control.objects.filter(pk=task.control["control_id"]).delete()
    TaskEvaluation.objects.filter(pk=task.pk).update(
        started=None,
        eval_blob="",
        passed=None,
        total=None,
        audit=[],
        missing_packages=[],
        control_problem="",
        notes=[],
        review="",
        control=None,
        replay=None,
    )


def _refuse_if_draft_started(status: EvaluationStatus) -> None:
    if status.draft_is_started:
        raise LeaderboardError("Its draft is made. Discard that upload first, to change the evaluation.")


def _enqueue_draft_job(evaluation_id: int) -> None:
    team = Evaluation.objects.get(pk=evaluation_id).team
    draft_job = job_queue.enqueue("conclude_evaluation", team=team, key=evaluation_id)
    # The field `last_job` always holds the job that makes the draft, which is an evaluation's last step.
    Evaluation.objects.filter(pk=evaluation_id).update(last_job=draft_job)

"""Works out how far an evaluation has come, and what an admin can do with it."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Prefetch, QuerySet

from leaderboard.models import Job, Run, Team
from leaderboard.models.fields import Viewer
from leaderboard.models.uploads import UploadState
from leaderboard.queries.lookups import NotFoundError
from scoring.models import Evaluation, TaskEvaluation, TaskState


class Phase(StrEnum):
    """The state of an evaluation as a whole."""

    QUEUED = "queued"
    RUNNING = "running"
    # No job is left, but some tasks have no verdict. An admin must retry or review those tasks, or else ask
    # for the draft without waiting for their verdicts.
    BLOCKED = "blocked"
    DONE = "done"
    # The job that finds the solutions, or the one that makes the draft, has failed.
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(frozen=True, kw_only=True)
class EvaluationStatus:
    """An evaluation with its tasks, as they were when they were read."""

    evaluation: Evaluation
    tasks: list[TaskEvaluation]

    @property
    def evaluation_jobs(self) -> list[Job]:
        """The job that finds the solutions and the job that makes the draft. Either may be missing."""
        return [job for job in (self.evaluation.job, self.evaluation.last_job) if job]

    @property
    def stopped_evaluation_jobs(self) -> list[Job]:
        """Those of `evaluation_jobs` that failed or were cancelled."""
        return [job for job in self.evaluation_jobs if job.state in (Job.State.FAILED, Job.State.CANCELLED)]

    @property
    def all_jobs(self) -> list[Job]:
        task_jobs = [task.job for task in self.tasks if task.job]
        return self.evaluation_jobs + task_jobs

    @property
    def task_counts(self) -> dict[TaskState, int]:
        """The number of tasks in each state, in TaskState's order. States without a task are left out."""
        counts = Counter(task.state for task in self.tasks)
        return {state: counts[state] for state in TaskState if counts[state]}

    @property
    def finished_task_count(self) -> int:
        return sum(not task.is_active for task in self.tasks)

    @property
    def tasks_with_result(self) -> list[TaskEvaluation]:
        """The tasks that have an eval.json, even if their score is in doubt, as a held task's is."""
        return [task for task in self.tasks if task.eval_blob]

    @property
    def tasks_without_verdict(self) -> list[TaskEvaluation]:
        return [task for task in self.tasks if not task.has_verdict]

    @property
    def retryable_tasks(self) -> list[TaskEvaluation]:
        return [task for task in self.tasks if task.can_retry]

    @property
    def is_active(self) -> bool:
        return not all(job.is_finished for job in self.all_jobs)

    @property
    def draft_is_started(self) -> bool:
        """Whether the draft is made or is being made. From then on, the tasks cannot change."""
        if self.evaluation.upload_id:
            return True
        draft_job = self.evaluation.last_job
        return draft_job is not None and not draft_job.is_finished

    @property
    def can_retry(self) -> bool:
        if self.draft_is_started:
            return False
        return bool(self.stopped_evaluation_jobs or self.retryable_tasks)

    @property
    def can_make_draft(self) -> bool:
        """Whether an admin may ask for the draft as things stand. A verification never has a draft."""
        is_verification = self.evaluation.revision_id is not None
        if is_verification or self.is_active or self.draft_is_started:
            return False
        return bool(self.tasks_with_result)

    @property
    def deletion_refusal(self) -> str:
        """Why the evaluation cannot be deleted, or "" if it can."""
        if self.evaluation.revision_id and self.tasks_with_result:
            return "A verification with results is part of its run's public record."
        if self.is_active:
            return "Cancel it first, and let its containers be removed."
        if any(task.needs_sweep for task in self.tasks):
            return "A worker that reaches the Docker engine must first remove its containers."
        return ""

    @property
    def is_published(self) -> bool:
        upload = self.evaluation.upload
        return upload is not None and upload.state is UploadState.PUBLISHED

    @property
    def published_run(self) -> Run | None:
        """The run that the draft became. It is None before that, and after the run is deleted."""
        upload = self.evaluation.upload
        return upload.parts.get().run if upload else None

    @property
    def errors(self) -> list[str]:
        """Why finding the solutions or making the draft failed. The errors of single tasks are not here."""
        return [error for job in self._failed_evaluation_jobs for error in job.errors]

    @property
    def errors_for_team(self) -> list[str]:
        return [error for job in self._failed_evaluation_jobs for error in job.errors_for_team]

    @property
    def _failed_evaluation_jobs(self) -> list[Job]:
        return [job for job in self.evaluation_jobs if job.state == Job.State.FAILED]

    @property
    def phase(self) -> Phase:
        job_states = [job.state for job in self.all_jobs]
        if self.is_active:
            nothing_has_started = all(state == Job.State.QUEUED for state in job_states)
            return Phase.QUEUED if nothing_has_started else Phase.RUNNING
        if self.errors:
            return Phase.FAILED
        if self.evaluation.upload_id:
            return Phase.DONE
        if Job.State.CANCELLED in job_states:
            return Phase.CANCELLED
        return Phase.BLOCKED if self.tasks_without_verdict else Phase.DONE


def list_evaluations() -> QuerySet[Evaluation]:
    """Returns the evaluations, newest first, with everything loaded that `status_of` needs."""
    tasks = TaskEvaluation.objects.select_related("job").defer("log", "comparison", "replay")
    evaluations = Evaluation.objects.select_related("job", "last_job", "user", "revision")
    return evaluations.prefetch_related(Prefetch("tasks", queryset=tasks))


def evaluations_visible_to(viewer: Viewer) -> QuerySet[Evaluation]:
    """Staff see every evaluation, a submitter sees their team's, and everyone else sees none."""
    if viewer.is_staff:
        return list_evaluations()
    team = Team.objects.of(viewer)
    return list_evaluations().filter(job__team=team) if team else Evaluation.objects.none()


def check_visible(viewer: Viewer, evaluation_id: int) -> None:
    if not evaluations_visible_to(viewer).filter(pk=evaluation_id).exists():
        raise NotFoundError(f"There is no evaluation {evaluation_id}.")


def status_of(evaluation: Evaluation) -> EvaluationStatus:
    return EvaluationStatus(evaluation=evaluation, tasks=list(evaluation.tasks.all()))


def find_status(evaluation_id: int) -> EvaluationStatus:
    evaluation = list_evaluations().filter(pk=evaluation_id).first()
    if evaluation is None:
        raise NotFoundError(f"There is no evaluation {evaluation_id}.")
    return status_of(evaluation)


def matches_claim_by_task_id(status: EvaluationStatus) -> dict[str, bool]:
    """Returns, for each task of a verification that has a verdict, whether it matches the run's claim.

    The dict is empty if the evaluation is not a verification.
    """
    matching_tasks = TaskEvaluation.objects.filter(evaluation=status.evaluation, comparison__matches=True)
    ids_with_matching_score = set(matching_tasks.values_list("task_id", flat=True))
    return {
        task.task_id: task.task_id in ids_with_matching_score and task.state is not TaskState.REJECTED
        for task in status.tasks
        if task.has_verdict and status.evaluation.revision_id
    }


def find_task_evaluation(evaluation_id: int, task_id: str) -> TaskEvaluation:
    for task in find_status(evaluation_id).tasks:
        if task.task_id == task_id:
            return task
    raise NotFoundError(f"The evaluation {evaluation_id} has no such task.")

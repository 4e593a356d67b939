"""How far an evaluation has come."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Prefetch, QuerySet

from leaderboard.models import Job
from leaderboard.queries.lookups import NotFoundError
from scoring.models import ACTIVE, RETRIABLE, SETTLED, Evaluation, State, TaskEvaluation


class Phase(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    # Tasks wait for an admin: to be retried, reviewed or overridden.
    BLOCKED = "blocked"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Status:
    evaluation: Evaluation
    tasks: list[TaskEvaluation]

    @property
    def own_jobs(self) -> list[Job]:
        return [job for job in (self.evaluation.job, self.evaluation.last_job) if job]

    @property
    def jobs(self) -> list[Job]:
        return self.own_jobs + [task.job for task in self.tasks if task.job]

    @property
    def counts(self) -> dict[State, int]:
        found = Counter(task.state for task in self.tasks)
        return {state: found[state] for state in State if found[state]}

    @property
    def finished(self) -> int:
        return sum(task.state not in ACTIVE for task in self.tasks)

    @property
    def unsettled(self) -> list[TaskEvaluation]:
        return [task for task in self.tasks if task.state not in SETTLED]

    @property
    def is_active(self) -> bool:
        return not all(job.is_finished for job in self.jobs)

    @property
    def is_closed(self) -> bool:
        """Its draft is made, or being made, so its tasks can no longer change."""
        last = self.evaluation.last_job
        return bool(self.evaluation.upload_id or (last and not last.is_finished))

    @property
    def can_retry(self) -> bool:
        stopped = self.errors or any(job.state == Job.State.CANCELLED for job in self.own_jobs)
        return not self.is_closed and bool(stopped or any(task.state in RETRIABLE for task in self.tasks))

    @property
    def can_conclude(self) -> bool:
        """An admin may ask for the draft as things stand."""
        waiting = not (self.evaluation.revision_id or self.is_active or self.is_closed)
        return waiting and any(task.eval_blob for task in self.tasks)

    @property
    def errors(self) -> list[str]:
        return [error for job in self.own_jobs if job.state == Job.State.FAILED for error in job.errors]

    @property
    def phase(self) -> Phase:
        if self.is_active:
            return Phase.QUEUED if all(job.state == Job.State.QUEUED for job in self.jobs) else Phase.RUNNING
        if self.errors:
            return Phase.FAILED
        if self.evaluation.upload_id:
            return Phase.DONE
        if any(job.state == Job.State.CANCELLED for job in self.jobs):
            return Phase.CANCELLED
        return Phase.BLOCKED if self.unsettled else Phase.DONE


def list_evaluations() -> QuerySet[Evaluation]:
    tasks = TaskEvaluation.objects.select_related("job").defer("log", "comparison")
    found = Evaluation.objects.select_related("job", "last_job", "user", "revision")
    return found.prefetch_related(Prefetch("tasks", tasks))


def status_of(evaluation: Evaluation) -> Status:
    return Status(evaluation, list(evaluation.tasks.all()))


def find_status(evaluation_id: int) -> Status:
    if evaluation := list_evaluations().filter(pk=evaluation_id).first():
        return status_of(evaluation)
    raise NotFoundError(f"There is no evaluation {evaluation_id}.")


def find_task(evaluation_id: int, task_id: str) -> TaskEvaluation:
    if task := next((task for task in find_status(evaluation_id).tasks if task.task_id == task_id), None):
        return task
    raise NotFoundError(f"The evaluation {evaluation_id} has no such task.")

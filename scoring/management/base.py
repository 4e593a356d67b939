import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from leaderboard.core.display import task_percent
from leaderboard.core.errors import LeaderboardError
from leaderboard.jobs import job_queue
from leaderboard.management.base import SiteCommand
from leaderboard.models import Job
from scoring.actions import cleanup, connection, evaluations
from scoring.models import ACTIVE, TaskEvaluation
from scoring.queries.progress import Status, find_status


class EvaluatingCommand(SiteCommand):
    """Does its evaluation's jobs itself, so it needs no worker."""

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--network", action="store_true", help="let the tests, and so the solutions, use the network"
        )

    def execute(self, *args: Any, **options: Any) -> str | None:
        with job_queue.without_messages():
            return super().execute(*args, **options)

    def need_engine(self) -> None:
        if problem := connection.engine_problem():
            raise LeaderboardError(problem)

    def work_through(self, key: int) -> Status:
        shown: set[int] = set()
        with _cancelled_if_interrupted(key):
            while True:
                status = find_status(key)
                for task in status.tasks:
                    if task.state not in ACTIVE and task.pk not in shown:
                        shown.add(task.pk)
                        self.say(*_lines(task), over_progress=True)
                if not status.is_active:
                    break
                self.progress(
                    "Evaluating" if status.tasks else "Finding the solutions",
                    status.finished,
                    len(status.tasks) or None,
                )
                _step(status)
        if status.errors:
            raise LeaderboardError(*status.errors)
        self.warn(status.evaluation.warnings)
        return status


def _step(status: Status) -> None:
    now = timezone.now()
    due = (
        job
        for job in status.jobs
        if job.state == Job.State.QUEUED and (not job.attempts or job.resend_at <= now)
    )
    if job := next(due, None):
        job_queue.run(job.pk)
    else:
        # A retry is pausing, or one of the site's workers took the rest.
        time.sleep(0.3)
        job_queue.take_back_abandoned()


@contextmanager
def _cancelled_if_interrupted(key: int) -> Iterator[None]:
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        evaluations.cancel(key)
        cleanup.sweep()
        raise
    finally:
        signal.signal(signal.SIGTERM, before)


def _lines(task: TaskEvaluation) -> list[str]:
    score = f"{task_percent(task.score)} ({task.passed:,} of {task.total:,}), " if task.eval_blob else ""
    return [
        f"{task.task_id}: {score}{task.state}",
        *(f"  {line}" for line in task.problems + task.audit + task.notes),
    ]

"""The base class of the commands `evaluate` and `verify`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.core.display import task_percent
from leaderboard.core.errors import LeaderboardError
from leaderboard.jobs import job_queue, runner, sweeps
from leaderboard.management.base import SiteCommand
from leaderboard.models import Job
from scoring.actions import cleanup, connection, evaluations
from scoring.calls.display import describe_briefly
from scoring.management.sigterm import interrupting_on_sigterm
from scoring.models import TaskEvaluation
from scoring.queries.control_and_replay import control_and_replay_of
from scoring.queries.status import EvaluationStatus, find_status

_JOB_POLL_SECONDS = 0.3


class EvaluatingCommand(SiteCommand):
    """A command that does the jobs of its evaluation itself, so that it needs no worker."""

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--network", action="store_true", help="let the tests, and so the solutions, use the network"
        )
        parser.add_argument(
            "--no-replay",
            action="store_true",
            help="skip the replay, which compares each solution's answers with the original program's",
        )

    def execute(self, *args: Any, **options: Any) -> str | None:
        # The workers are not told of the jobs that this command queues, because it does them itself.
        with job_queue.without_notifying_workers():
            return super().execute(*args, **options)

    def require_engine(self) -> None:
        problem = connection.engine_problem()
        if problem:
            raise LeaderboardError(problem)

    def run_jobs(self, evaluation_id: int) -> EvaluationStatus:
        """Does the evaluation's jobs, prints each task as it finishes, and returns the final status."""
        printed_task_ids: set[str] = set()
        with _cancelling_if_interrupted(evaluation_id):
            while True:
                status = find_status(evaluation_id)
                for task in status.tasks:
                    if not task.is_active and task.task_id not in printed_task_ids:
                        printed_task_ids.add(task.task_id)
                        self.say(*_describe_task(task), keep_progress_bar=True)
                if not status.is_active:
                    break
                if status.tasks:
                    self.progress("Evaluating", status.finished_task_count, len(status.tasks))
                else:
                    self.progress("Finding the solutions", 0, None)
                _run_next_job_or_wait(status)
        if status.errors:
            raise LeaderboardError(*status.errors)
        self.warn(status.evaluation.warnings)
        return status


def _run_next_job_or_wait(status: EvaluationStatus) -> None:
    for job in status.all_jobs:
        if job.state == Job.State.QUEUED and not job.is_pausing_before_retry:
            runner.run(job.pk)
            return
    # Each job that is left is pausing before a retry, or one of the site's workers has taken it.
    time.sleep(_JOB_POLL_SECONDS)
    sweeps.take_back_abandoned()


@contextmanager
def _cancelling_if_interrupted(evaluation_id: int) -> Iterator[None]:
    """Cancels the evaluation and removes its containers on Ctrl-C or SIGTERM."""
    with interrupting_on_sigterm():
        try:
            yield
        except KeyboardInterrupt:
            evaluations.cancel(evaluation_id)
            cleanup.sweep()
            raise


def _describe_task(task: TaskEvaluation) -> list[str]:
    """Returns a line with the task's score and state, and an indented line for each remark on it."""
    if task.eval_blob:
        score = f"{task_percent(task.score)} ({task.passed:,} of {task.total:,})"
        heading = f"{task.task_id}: {score}, {task.state}"
    else:
        heading = f"{task.task_id}: {task.state}"
    remarks = task.problems + task.audit + task.notes + _describe_control_and_replay(task)
    return [heading, *(f"  {remark}" for remark in remarks)]


def _describe_control_and_replay(task: TaskEvaluation) -> list[str]:
    control_and_replay = control_and_replay_of(task)
    if control_and_replay is None:
        return []
    lines = []
    # If the control makes the task inconclusive, `task.problems` has already described it.
    if control_and_replay.control and not task.control_problem:
        lines.append(control_and_replay.control.description)
    lines.append(control_and_replay.replay_description)
    for trial in control_and_replay.at_most_one_counterexample:
        call_line, *answer_lines = describe_briefly(trial.call, trial.original, trial.solution)
        lines.append(f"A counterexample: {call_line}")
        lines += [f"  {line}" for line in answer_lines]
    return lines

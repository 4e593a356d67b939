"""The job that builds, tests and replays the solution to one task."""

from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from leaderboard.core.errors import LeaderboardError
from leaderboard.jobs.leases import Lease
from leaderboard.models import blobs
from leaderboard.project.scratch import scratch_folder
from scoring.actions.cleanup import sweeping_before_and_after
from scoring.actions.connection import connect
from scoring.actions.controls import ensure_control
from scoring.actions.replaying import replay_solution
from scoring.actions.task_results import TestedSolution, store_result
from scoring.actions.task_sandbox import Program, TaskSandbox, load_task_definition
from scoring.actions.task_watcher import TaskWatcher
from scoring.calls.replay import NoReplay, Replay
from scoring.fetch.sources import SOLUTION_FILE, FileSource
from scoring.models import TaskEvaluation


def evaluate_task(lease: Lease, key: int) -> None:
    """Builds, tests and scores one solution.

    `key` is the TaskEvaluation's id. The parameter cannot be renamed, because a queued job stores its
    arguments by name.
    """
    task_evaluation = TaskEvaluation.objects.select_related("evaluation", "task").get(pk=key)
    TaskEvaluation.objects.filter(pk=task_evaluation.pk).update(started=timezone.now(), log="")
    watcher = TaskWatcher(lease, task_evaluation.pk)
    try:
        with scratch_folder() as scratch:
            tested_solution = _test_in_sandbox(task_evaluation, lease, scratch, watcher)
            watcher.save_log()
            store_result(task_evaluation, tested_solution, lease=lease, scratch=scratch)
    except FileNotFoundError:
        raise LeaderboardError(
            "A stored file of this task or its solution is not in the worker's storage, or is damaged. "
            "Run check_files, and give every host the same LEADERBOARD_S3_BUCKET. "
            "Then retry."
        ) from None


def _test_in_sandbox(
    task_evaluation: TaskEvaluation, lease: Lease, scratch: Path, watcher: TaskWatcher
) -> TestedSolution:
    evaluation = task_evaluation.evaluation
    watcher.show_stage("Getting the solution and the tests")
    solution_archive = _get_solution(FileSource(**task_evaluation.solution), scratch / SOLUTION_FILE, watcher)
    task_definition = load_task_definition(task_evaluation.task, scratch)
    with (
        closing(connect(lease_token=str(lease.token))) as engine,
        sweeping_before_and_after(engine, task_evaluation, lease),
    ):
        sandbox = TaskSandbox(
            task_definition,
            engine=engine,
            watcher=watcher,
            scratch=scratch,
            tests_have_network=evaluation.network,
        )
        return _test_and_replay(sandbox, sandbox.solution(solution_archive), replay=evaluation.replay)


def _test_and_replay(sandbox: TaskSandbox, solution: Program, *, replay: bool) -> TestedSolution:
    """Tests the solution.

    If a copy of the original is available, the result also has its control and, with `replay`, a replay.
    """
    environment = sandbox.describe_environment()
    original = sandbox.original()
    control = ensure_control(sandbox, original, environment) if original else None
    harness_result = sandbox.test_solution(solution)
    if original is None or control is None:
        replay_outcome = Replay(skipped=NoReplay.NO_ORIGINAL)
    elif replay:
        replay_outcome = replay_solution(sandbox, harness_result, original=original, control=control)
    else:
        replay_outcome = Replay(skipped=NoReplay.TURNED_OFF)
    return TestedSolution(
        harness_result=harness_result, environment=environment, control=control, replay=replay_outcome
    )


def _get_solution(source: FileSource, target: Path, watcher: TaskWatcher) -> Path:
    """Copies the solution's archive from storage, or downloads it, to `target`. Returns `target`."""
    if source.problem:
        raise LeaderboardError(source.problem)
    if source.blob:
        return blobs.write_to(source.blob, target)
    return source.download_to(
        target,
        max_bytes=settings.LEADERBOARD_LIMITS.upload_bytes,
        raise_if_cancelled=watcher.raise_if_cancelled,
    )

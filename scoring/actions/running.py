"""The job that builds and tests the solution to one task."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from leaderboard.core.errors import LeaderboardError
from leaderboard.jobs.leases import Lease
from leaderboard.models import TaskSuite, blobs
from leaderboard.project.scratch import scratch_folder
from scoring.actions.cleanup import live_leases
from scoring.actions.connection import connect
from scoring.actions.task_archives import gather_test_archives
from scoring.actions.task_images import TaskImages, ensure_images
from scoring.actions.task_results import store_result
from scoring.actions.task_watcher import TaskWatcher
from scoring.fetch.sources import SOLUTION_FILE, Source
from scoring.harness.adapter import evaluate_solution
from scoring.harness.records import HarnessInput, HarnessResult
from scoring.models import TaskEvaluation
from scoring.sandbox.engine import Engine, EngineError
from scoring.sandbox.limits import SandboxLimits


def evaluate_task(lease: Lease, key: int) -> None:
    """Builds, tests and scores one solution. `key` is the TaskEvaluation's id, as stored jobs name it."""
    task_evaluation = TaskEvaluation.objects.select_related("evaluation", "task").get(pk=key)
    TaskEvaluation.objects.filter(pk=task_evaluation.pk).update(started=timezone.now(), log="")
    watcher = TaskWatcher(lease, task_evaluation.pk)
    try:
        with scratch_folder() as scratch:
            harness_result, environment = _build_and_test(task_evaluation, lease, scratch, watcher)
            watcher.save_log()
            store_result(
                task_evaluation, harness_result, environment=environment, lease=lease, scratch=scratch
            )
    except FileNotFoundError:
        raise LeaderboardError(
            "A stored file of this task or its solution is not in the worker's storage. "
            "Give every host the same LEADERBOARD_S3_BUCKET, then retry."
        ) from None


def _build_and_test(
    task_evaluation: TaskEvaluation, lease: Lease, scratch: Path, watcher: TaskWatcher
) -> tuple[HarnessResult, dict[str, Any]]:
    """Returns the harness's result, and the record of the environment in which it was reached."""
    task = task_evaluation.task
    task_suite = TaskSuite.objects.get(pk=task.id)
    suite = task_suite.suite
    recipe = task_suite.recipe
    tests_have_network = task_evaluation.evaluation.network

    watcher.show_stage("Getting the solution and the tests")
    solution_archive = _get_solution(Source(**task_evaluation.solution), scratch / SOLUTION_FILE, watcher)
    tests_folder = gather_test_archives(task, suite, recipe, scratch)

    with closing(connect(lease_token=str(lease.token))) as engine:
        limits = _sandbox_limits_for(engine)
        with _sweeping_before_and_after(engine, task_evaluation, lease):
            images = ensure_images(
                task, recipe, engine=engine, limits=limits, scratch=scratch, watcher=watcher
            )
            environment = _describe_environment(engine, images, limits, tests_have_network=tests_have_network)
            harness_input = HarnessInput(
                task_id=task.id,
                suite=suite,
                image=images.prepared,
                solution_archive=solution_archive,
                tests_folder=tests_folder,
                clean_hashes=recipe.clean_hashes,
                tests_have_network=tests_have_network,
            )
            harness_result = evaluate_solution(harness_input, engine, limits, watcher)
    return harness_result, environment


def _get_solution(source: Source, target: Path, watcher: TaskWatcher) -> Path:
    """Copies the solution's archive from storage, or downloads it, to `target`. Returns `target`."""
    if source.problem:
        raise LeaderboardError(source.problem)
    if source.blob:
        return blobs.write_to(source.blob, target)
    return source.download_to(
        target, max_bytes=settings.LEADERBOARD_LIMITS.upload_bytes, heartbeat=watcher.heartbeat
    )


def _sandbox_limits_for(engine: Engine) -> SandboxLimits:
    limits = SandboxLimits(**settings.LEADERBOARD_SANDBOX)  # type: ignore[arg-type]
    # Docker refuses to start a container with more CPUs than its machine has.
    return replace(limits, cpus=min(limits.cpus, engine.info["NCPU"]))


@contextmanager
def _sweeping_before_and_after(
    engine: Engine, task_evaluation: TaskEvaluation, lease: Lease
) -> Iterator[None]:
    """Removes the containers and images of ended jobs before the block, and those of this job after it.

    If the worker dies or the engine fails in between, `needs_sweep` stays set, and a later sweep cleans up.
    """
    this_task = TaskEvaluation.objects.filter(pk=task_evaluation.pk)
    this_task.update(needs_sweep=True)
    try:
        engine.sweep(live_leases)
        yield
    finally:
        with suppress(EngineError):
            engine.sweep(lambda: live_leases() - {engine.lease_token})
            # If another worker has taken over the job, only that worker may clear `needs_sweep`.
            this_task.filter(job__lease=lease.token).update(needs_sweep=False)


def _describe_environment(
    engine: Engine, images: TaskImages, limits: SandboxLimits, *, tests_have_network: bool
) -> dict[str, Any]:
    """Returns the record that lets a reader repeat the evaluation. It is stored, and shown by the API."""
    return {
        "image": images.original,
        "image_digest": engine.image_digest(images.original),
        "prepared_image_digest": engine.image_digest(images.prepared),
        "harness_version": version("programbench"),
        "limits": asdict(limits),
        "network": {"build": False, "tests": tests_have_network},
    }

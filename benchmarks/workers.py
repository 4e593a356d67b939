"""Measures two evaluation workers beside one, on builds that mostly wait. It needs a Docker engine."""

import time
from contextlib import ExitStack

from django.conf import settings

from benchmarks.measuring import report
from leaderboard.formats.bundle import no_progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.models import Job, SiteState
from scoring.actions import starting
from scoring.models import TaskEvaluation
from tests.support import services, solutions
from tests.support.processes import Site, wait_for

TASKS = 8
BUILD_SLEEP_SECONDS = 10
TIMEOUT_SECONDS = 600


def tasks_per_minute(site, run_folder, *, worker_count, task_count):
    """Queues the tasks, and times the workers until all are done. The workers' start-up is in the time."""
    for _ in range(task_count):
        starting.evaluate_path(run_folder, ImportOptions(), network=False, progress=no_progress)
    start = time.perf_counter()
    with ExitStack() as running_workers:
        for _ in range(worker_count):
            running_workers.enter_context(site.start("worker", "--concurrency=1"))
        wait_for(lambda: not Job.objects.unfinished().exists(), seconds=TIMEOUT_SECONDS)
    minutes = (time.perf_counter() - start) / 60
    return task_count / minutes


def main(scratch):
    site = Site(settings.LEADERBOARD_HOME, **services.docker_engine())
    site.run("load_tasks", solutions.copy_tasks_without_originals(scratch / "tasks"), "--board=example")
    run_folder = solutions.solution(scratch / "run", build=f"sleep {BUILD_SLEEP_SECONDS}; {solutions.BUILD}")
    try:
        # The first evaluation builds the images, so its time does not count.
        tasks_per_minute(site, run_folder, worker_count=1, task_count=1)
        rate_with_one = tasks_per_minute(site, run_folder, worker_count=1, task_count=TASKS)
        rate_with_two = tasks_per_minute(site, run_folder, worker_count=2, task_count=TASKS)
        scores = [task_evaluation.score for task_evaluation in TaskEvaluation.objects.all()]
        assert scores == [1] * (1 + TASKS + TASKS)
    finally:
        solutions.remove_images(SiteState.objects.get().identity)
    description = f"Tasks a minute: {rate_with_two:.1f} with two workers, {rate_with_one:.1f} with one, ratio"
    report(description, rate_with_two / rate_with_one, at_least=1.7)

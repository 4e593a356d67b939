"""Two evaluation workers beside one, on builds that mostly wait. Needs a Docker engine."""

import time
from contextlib import ExitStack

from django.conf import settings

from benchmarks.measuring import report
from leaderboard.formats.bundle import no_progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.models import Job, SiteState
from scoring.actions import example, planning
from scoring.models import TaskEvaluation
from tests.support import services, solutions
from tests.support.processes import Site, wait_for

TASKS, WAIT_SECONDS = 8, 10


def main(scratch):
    site = Site(settings.LEADERBOARD_HOME, **services.docker_engine())
    example.load_example(no_progress)
    run = solutions.solution(scratch / "run", build=f"sleep {WAIT_SECONDS}; {solutions.BUILD}")

    def tasks_a_minute(workers, tasks=TASKS):
        """From the workers' start, which is in the time."""
        for _ in range(tasks):
            planning.evaluate_path(run, ImportOptions(), False, no_progress)
        start = time.perf_counter()
        with ExitStack() as stack:
            for _ in range(workers):
                stack.enter_context(site.start("worker", "--concurrency=1"))
            wait_for(lambda: not Job.objects.unfinished().exists(), 600)
        return 60 * tasks / (time.perf_counter() - start)

    try:
        # The first makes the images.
        tasks_a_minute(1, tasks=1)
        one, two = tasks_a_minute(1), tasks_a_minute(2)
        assert [task.score for task in TaskEvaluation.objects.all()] == [1] * (2 * TASKS + 1)
    finally:
        solutions.remove_images(SiteState.objects.get().identity)
    report(f"Tasks a minute: {two:.1f} with two workers, {one:.1f} with one, ratio", two / one, at_least=1.7)

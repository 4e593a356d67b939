"""Our time for a task beside the plain upstream Evaluator's, on the same image. Needs a Docker engine."""

from django.conf import settings
from programbench.eval.eval import Evaluator

from benchmarks.measuring import medians, report, seconds
from leaderboard.formats import task_files
from leaderboard.formats.bundle import no_progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.jobs import job_queue, runner
from leaderboard.models import Task, TaskSuite
from scoring.actions import connection, example, planning, task_environment
from scoring.harness.adapter import Assignment, upstream_arguments
from scoring.models import KeptImage
from tests.support import services

TASK = "example__roman.1"


def main(scratch):
    given = services.docker_engine()
    settings.LEADERBOARD_EVAL_BASE_IMAGE = given["LEADERBOARD_EVAL_BASE_IMAGE"]
    settings.LEADERBOARD_EVAL_WHEELS = given["LEADERBOARD_EVAL_WHEELS"]
    settings.LEADERBOARD_EVAL_PACKAGES = given["LEADERBOARD_EVAL_PACKAGES"].split()
    example.load_example(no_progress)
    solution = task_files.pack(
        task_files.contents(example.FOLDER / "solutions/correct" / TASK),
        scratch / "run" / TASK / "submission.tar.gz",
    )

    def ours():
        """The whole job: with the audit, storing the result and cleaning up."""
        with job_queue.without_messages():
            task = planning.evaluate_path(scratch / "run", ImportOptions(), False, no_progress).tasks.get()
            taken = seconds(lambda: runner.run(task.job_id))
        task.refresh_from_db()
        assert task.score == 1, task.problems
        return taken

    def upstream():
        evaluator = Evaluator(**arguments)
        taken = seconds(evaluator.run)
        assert evaluator.result.score == 1
        return taken

    # The first makes the images.
    ours()
    engine, stored = connection.connect(), TaskSuite.objects.get(pk=TASK)
    tests = task_environment.archives_for(Task.objects.get(pk=TASK), stored.suite, stored.recipe, scratch)
    image = KeptImage.objects.get(name__contains="prepared").name
    job = Assignment(TASK, stored.suite, image, solution, tests, [], False)
    arguments = upstream_arguments(job, min(10, engine.info["NCPU"]))
    mine, theirs = medians(5, ours, upstream)
    for kept in KeptImage.objects.order_by("used"):
        engine.remove_image(kept.name)
    report(f"Ours {mine:.2f} s, upstream {theirs:.2f} s, ratio", mine / theirs, at_most=1.1)

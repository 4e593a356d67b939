"""Times a task's evaluation beside upstream's plain Evaluator on one image. It needs a Docker engine."""

from django.conf import settings
from programbench.eval.eval import Evaluator

from benchmarks.measuring import medians, report, seconds_taken
from leaderboard.formats import task_files
from leaderboard.formats.bundle import no_progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.jobs import job_queue, runner
from leaderboard.models import Task, TaskSuite
from scoring.actions import connection, example, starting
from scoring.actions.task_archives import gather_test_archives
from scoring.harness.adapter import evaluator_arguments
from scoring.harness.records import HarnessInput
from scoring.models import KeptImage
from tests.support import services

TASK = "example__roman.1"


def use_the_tests_engine():
    variables = services.docker_engine()
    settings.LEADERBOARD_EVAL_BASE_IMAGE = variables["LEADERBOARD_EVAL_BASE_IMAGE"]
    settings.LEADERBOARD_EVAL_WHEELS = variables["LEADERBOARD_EVAL_WHEELS"]
    settings.LEADERBOARD_EVAL_PACKAGES = variables["LEADERBOARD_EVAL_PACKAGES"].split()


def time_our_job(run_folder, *, replay):
    """Times the whole job, which also audits the build, stores the result and cleans up."""
    with job_queue.without_notifying_workers():
        evaluation = starting.evaluate_path(
            run_folder, ImportOptions(), network=False, progress=no_progress, replay=replay
        )
        task_evaluation = evaluation.tasks.get()
        seconds = seconds_taken(lambda: runner.run(task_evaluation.job_id))
    task_evaluation.refresh_from_db()
    assert task_evaluation.score == 1, task_evaluation.problems
    assert (task_evaluation.replay["fresh"]["matched"] > 0) is replay
    return seconds


def time_upstream(arguments):
    evaluator = Evaluator(**arguments)
    seconds = seconds_taken(evaluator.run)
    assert evaluator.result.score == 1
    return seconds


def arguments_like_our_job(engine, solution, scratch):
    """Returns the arguments that give upstream's Evaluator the image, tests and CPUs that our job had."""
    task_suite = TaskSuite.objects.get(pk=TASK)
    test_archives = gather_test_archives(
        Task.objects.get(pk=TASK), task_suite.suite, task_suite.evaluation_settings, scratch
    )
    image = KeptImage.objects.get(name__contains="prepared").name
    harness_input = HarnessInput(
        task_id=TASK,
        suite=task_suite.suite,
        image=image,
        solution_archive=solution,
        tests_folder=test_archives,
        clean_hashes=[],
        tests_have_network=False,
        scratch=scratch,
    )
    cpus = min(settings.LEADERBOARD_SANDBOX["cpus"], engine.info["NCPU"])
    return evaluator_arguments(harness_input, cpus)


def main(scratch):
    use_the_tests_engine()
    example.load_example(no_progress)
    run_folder = scratch / "run"
    solution_files = task_files.paths_by_name(example.FOLDER / "solutions/correct" / TASK)
    solution = task_files.write_tar_gz(solution_files, run_folder / TASK / "submission.tar.gz")

    # The first evaluation builds the images and keeps the control, so its time does not count.
    time_our_job(run_folder, replay=True)
    engine = connection.connect()
    arguments = arguments_like_our_job(engine, solution, scratch)
    seconds_with_replay, seconds_without_replay, upstream_seconds = medians(
        lambda: time_our_job(run_folder, replay=True),
        lambda: time_our_job(run_folder, replay=False),
        lambda: time_upstream(arguments),
        rounds=5,
    )
    for kept_image in KeptImage.objects.order_by("used"):
        engine.remove_image(kept_image.name)

    upstream = f"upstream {upstream_seconds:.2f} s, ratio"
    description = f"With a replay {seconds_with_replay:.2f} s, {upstream}"
    report(description, seconds_with_replay / upstream_seconds, at_most=1.5)
    description = f"Without a replay {seconds_without_replay:.2f} s, {upstream}"
    report(description, seconds_without_replay / upstream_seconds, at_most=1.1)

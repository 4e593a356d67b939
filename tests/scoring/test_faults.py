"""Our faults are errors that say what to do. They never become a 0."""

import shutil
import threading

import docker
import pytest
from django.core.management import CommandError

from leaderboard.importing.uploads import publish_parts
from scoring.actions import evaluations
from scoring.models import KeptImage
from scoring.queries.status import find_status
from tests.support import files, site, solutions
from tests.support.processes import wait_for
from tests.support.solutions import RPN, WRAP, solution


def assert_error(status, message, attempts):
    [task] = status.tasks
    assert (task.state, task.score, status.phase, status.evaluation.upload) == (
        "error",
        None,
        "blocked",
        None,
    )
    assert message in task.problems[0]
    assert task.job.attempts == attempts


@pytest.fixture
def own(tmp_path):
    """A copy of the example tasks, to spoil and load again."""
    return solutions.copy_tasks_without_originals(tmp_path / "example")


def test_without_an_engine_the_site_explains_and_a_retry_mends_it(
    engine, evaluate, tmp_path, monkeypatch, admin_client
):
    with monkeypatch.context() as stopped:
        stopped.setenv("DOCKER_HOST", f"unix://{tmp_path}/stopped.sock")
        status = evaluate(solution(tmp_path / "run"))
        assert_error(status, "set DOCKER_HOST", attempts=3)
        assert "Evaluating needs Docker" in admin_client.get("/evaluations/").text
        with pytest.raises(CommandError, match="No Docker engine"):
            site.command("evaluate", tmp_path / "run")
    admin_client.post(status.evaluation.get_absolute_url(), {"action": "retry"})
    site.work()
    assert find_status(status.evaluation.pk).phase == "done"


def test_a_missing_image(engine, evaluate, own, tmp_path, origins):
    registry = origins().url.removeprefix("http://")
    files.write(own / RPN / "task.yaml", {"image": f"{registry}/missing:1"})
    site.command("load_tasks", own)
    assert_error(evaluate(solution(tmp_path / "run")), "docker load", attempts=3)


def test_a_missing_test_archive_is_found_before_anything_starts(evaluate, own, tmp_path):
    shutil.rmtree(own / RPN / "tests/stack")
    site.command("load_tasks", own)
    assert_error(evaluate(solution(tmp_path / "run")), "no test archive for the branch stack", attempts=1)


def test_a_full_disk_evicts_only_our_own_images(engine, evaluate, settings, tmp_path):
    evaluate(solution(tmp_path / "first", build="false"))
    prepared = KeptImage.objects.get(name__contains="prepared").name
    settings.LEADERBOARD_EVAL_FREE_BYTES = 2**60
    assert_error(evaluate(solution(tmp_path / "run")), "Free some space", attempts=3)
    tags = [tag for image in docker.from_env().api.images() for tag in image["RepoTags"] or ()]
    assert prepared not in tags
    assert settings.LEADERBOARD_EVAL_BASE_IMAGE in tags


@pytest.mark.parametrize("interfere", ["kill", "remove_container"])
def test_a_container_that_is_stopped_from_outside(
    engine, identity, evaluate, tmp_path, monkeypatch, interfere
):
    def outsider():
        with docker.from_env().api as api:

            def building():
                running = [
                    each["Id"] for each in solutions.leftovers(identity) if each.get("State") == "running"
                ]
                return next((key for key in running if "sleep 77" in str(api.top(key))), None)

            getattr(api, interfere)(wait_for(building), **({} if interfere == "kill" else {"force": True}))

    evaluate(solution(tmp_path / "warm", build="false"))
    monkeypatch.setattr("leaderboard.jobs.runner.MAX_ATTEMPTS", 1)
    (thread := threading.Thread(target=outsider)).start()
    status = evaluate(solution(tmp_path / "run", build="sleep 77"))
    thread.join()
    assert_error(status, "container", attempts=1)


def test_a_branch_that_lacks_a_package_is_inconclusive_and_blocks_the_draft(engine, evaluate, own, tmp_path):
    files.write(own / RPN / "tests/stack/eval/run.sh", "#!/bin/sh\nset -e\npip3 install not-here\n")
    shutil.rmtree(own / WRAP / "tests/options")
    site.command("load_tasks", own)
    solution(tmp_path / "run", WRAP)
    status = evaluate(solution(tmp_path / "run"))
    assert ([task.state for task in status.tasks], status.evaluation.upload) == (
        ["inconclusive", "error"],
        None,
    )
    assert "The branch stack lacked a package" in status.tasks[0].problems[0]

    evaluations.make_draft_anyway(status.evaluation.pk)
    site.work()
    publish_parts(find_status(status.evaluation.pk).evaluation.upload)
    row = site.row("run", "example")
    assert (row.evidence, row.figures.tasks_attempted, site.result(task=WRAP).score) == ("tests", 1, None)
    assert [flag.message for flag in row.flags if flag.code == "not_evaluated"] == [
        "Not fully evaluated, on 2 tasks."
    ]


@pytest.mark.parametrize(
    ("script", "state"),
    [
        (
            "echo 'def test_a(): import absent' >t.py; "
            "python3 -m pytest t.py --junitxml=eval/results.xml --reruns=0",
            "inconclusive",
        ),
        ("absent-tool", "inconclusive"),
        ("python3 -c 'import the_solutions_own'", "scored"),
        (None, "error"),
    ],
    ids=["a test's import", "a tool", "the solution's import", "no run.sh"],
)
def test_whose_fault_a_branch_that_cannot_start_is(engine, evaluate, own, tmp_path, script, state):
    run = own / RPN / "tests/arithmetic/eval/run.sh"
    files.write(run, f"#!/bin/bash\n{script}\n") if script else run.unlink()
    site.command("load_tasks", own)
    [task] = evaluate(solution(tmp_path / "run")).tasks
    assert ("inconclusive" if task.missing_packages else task.state) == state
    # Only a branch that left no JUnit XML for no other known reason gets advice on its run.sh.
    assert any("add --junitxml=eval/results.xml" in note for note in task.notes) == (state == "scored")

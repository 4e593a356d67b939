"""Calibration, the control, replay and a challenge work on a program that this project did not write."""

import json
import zlib

import msgspec
from programbench.utils.load_data import get_ignored_tests, load_all_instances

from leaderboard.importing.uploads import publish_parts
from scoring.actions.task_sandbox import TaskSandbox
from scoring.calls.records import Recording
from scoring.models import Control
from scoring.sandbox.prepared_images import OFFLINE_PIP_VARIABLES
from tests.support import debian_fold, site
from tests.support.debian_fold import FOLD

MODULE = "tests.test_fold"


def make_first_run_unlucky(monkeypatch):
    """Gives a variable to the containers of a calibration's first run, so that one test is flaky for sure."""
    test_for_calibration = TaskSandbox.test_for_calibration
    luck = iter(["yes"])

    def with_luck(sandbox, program, *, label):
        with monkeypatch.context() as patch:
            patch.setitem(OFFLINE_PIP_VARIABLES, debian_fold.UNLUCKY_VARIABLE, next(luck, ""))
            return test_for_calibration(sandbox, program, label=label)

    monkeypatch.setattr(TaskSandbox, "test_for_calibration", with_luck)


def calibrate(tasks):
    report = site.command("load_tasks", tasks, "--calibrate", "--repeats=2")
    assert f"{FOLD}: 12 of 15 tests count." in report
    assert f"main/{MODULE}.test_flaky (failure in 1 run, passed in 1 run: Failed: bad luck)" in report
    assert "1 task: 1 added" in report

    [branch] = json.loads((tasks / FOLD / "tests.json").read_text())["branches"].values()
    assert {
        test["name"]: [reason["id"] for reason in test["reasons"]] for test in branch["ignored_tests"]
    } == {
        f"{MODULE}.test_wrong_expectation": ["gold_fail"],
        # ProgramBench's reruns would have let this test pass.
        f"{MODULE}.test_flaky": ["gold_flaky"],
        f"{MODULE}.test_only_the_exit_code": ["dummy_pass"],
    }
    [upstream_task] = load_all_instances(tasks)
    assert len(upstream_task["branches"]["main"]["tests"]) == 15
    assert len(get_ignored_tests(upstream_task)) == 3
    assert "1 unchanged" in site.command("load_tasks", tasks)


def check_control_and_replay(task):
    assert (task.state, task.passed, task.total, task.notes) == ("scored", 12, 12, [])
    assert (task.control["counted"], task.control["failed"]) == (12, 0)
    # Of the counted tests, only the one for a missing file makes no call that succeeds.
    assert task.replay["recorded"] == {"tried": 11, "matched": 11}
    assert task.replay["fresh"]["matched"] == task.replay["fresh"]["tried"] >= 20

    recording = msgspec.json.decode(zlib.decompress(Control.objects.get().recording), type=Recording)
    [with_file] = [recorded for recorded in recording.recorded if recorded.call.files]
    assert with_file.tests == [f"main/{MODULE}.test_file"]
    assert list(with_file.call.files.values()) == [b"roses are red\n"]
    assert with_file.answer.stdout == b"roses\n are \nred\n"


def challenge_with_a_tab(admin_client):
    body = {"args": ["-w10", "-", "tab.txt"], "stdin": "first\n", "files": {"tab.txt": "a\tbcde\n"}}
    route = f"/api/v1/runs/run/results/{FOLD}/challenges/"
    posted = admin_client.post(route, body, content_type="application/json").json()
    site.work()
    challenge = admin_client.get(posted["url"]).json()
    assert (challenge["errors"], challenge["verdict"]) == ([], "different")
    assert challenge["original"]["stdout"] == "first\na\tbc\nde\n"
    assert challenge["solution"]["stdout"] == "first\na\tbcde\n"


def test_debians_fold_from_calibration_to_a_challenge(engine, evaluate, tmp_path, monkeypatch, admin_client):
    debian_fold.write_task(tmp_path / "debian")
    make_first_run_unlucky(monkeypatch)
    calibrate(tmp_path / "debian")

    status = evaluate(debian_fold.write_run(tmp_path / "run"))
    check_control_and_replay(*status.tasks)
    publish_parts(status.evaluation.upload)
    assert site.row("run", "debian").evidence == "reproduced"

    challenge_with_a_tab(admin_client)

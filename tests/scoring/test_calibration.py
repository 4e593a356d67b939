"""What `load_tasks --calibrate` writes, reports and refuses. The results of the tests are invented here."""

import errno
import json
from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from django.core.management import CommandError
from django.utils import timezone

from leaderboard.jobs import sweeps
from leaderboard.models import Board, FileReference, Job, Task
from scoring.actions import calibrating, calibration_job
from scoring.actions.cleanup import live_leases
from scoring.actions.task_sandbox import Program
from scoring.harness.causes import likely_cause
from scoring.harness.records import HarnessResult
from scoring.sandbox.engine import EngineError
from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db

FIRST = "own__first.1"
SECOND = "own__second.1"
GOLD_FAIL = {"id": "gold_fail", "user": "calibration"}


def result(statuses, **fields):
    """Returns the result of a run in which the tests of the branch `main` had these statuses."""
    records = [(f"main/{name}", status) for name, status in statuses.items()]
    eval_json = files.evaluation(records, error_code=None, error_details=None, test_branch_errors={})
    return HarnessResult(
        eval_json=eval_json | fields.pop("eval_json", {}),
        audit_findings=[],
        missing_packages=fields.pop("missing_packages", {}),
        limit_notes=[],
        built_image=fields.pop("built_image", "built"),
    )


def runs(*original_statuses, dummy=None):
    """Returns a task's four results. The original's statuses are repeated if only one run's are given."""
    three_runs = original_statuses * 3 if len(original_statuses) == 1 else original_statuses
    return [*map(result, three_runs), result(dummy or {})]


SOUND = runs({"a": "passed"})


@pytest.fixture
def sandbox(monkeypatch):
    """Stands in for the engine and the sandbox. A test sets what each run returns or raises."""
    sandbox = Mock()
    sandbox.original.return_value = Program(archive=None, clean_hashes=[])
    sandbox.engine.lease_token = ""

    def create(task_definition, *, scratch, **others):
        sandbox.scratch = scratch
        sandbox.arguments = SimpleNamespace(task_definition=task_definition, **others)
        return sandbox

    monkeypatch.setattr(calibrating, "TaskSandbox", create)
    monkeypatch.setattr(calibration_job, "connect", lambda lease_token: sandbox.engine)
    return sandbox


@pytest.fixture
def tasks(tmp_path):
    add_task(tmp_path / "own", FIRST)
    return tmp_path / "own"


@pytest.fixture
def calibrate(tasks, sandbox):
    def run(results, *flags):
        sandbox.test_for_calibration.side_effect = results
        return site.command("load_tasks", tasks, "--calibrate", *flags)

    return run


def add_task(tasks, task_id):
    files.write(tasks / task_id / "task.yaml", {"language": "c"})
    files.write(tasks / task_id / "tests/main/eval/run.sh", "#!/bin/sh\n")
    files.write(tasks / task_id / "reference/compile.sh", "#!/bin/sh\n")


def branches(tasks):
    return json.loads((tasks / FIRST / "tests.json").read_text())["branches"]


def reasons(tasks):
    return {test["name"]: test["reasons"] for test in branches(tasks)["main"]["ignored_tests"]}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_nothing_is_stored():
    assert not Task.objects.filter(official=False).exists()
    assert not Board.objects.filter(pk="own").exists()
    assert not FileReference.objects.exists()
    assert not Job.objects.exists()


def test_each_kind_of_test_is_ignored_and_reported(calibrate, tasks):
    steady = {"sound": "passed", "broken": "failure", "skipped": "skipped", "loose": "passed"}
    report = calibrate(
        runs(
            steady | {"flaky": "passed", "random[1]": "passed"},
            steady | {"flaky": "error"},
            steady | {"flaky": "passed"},
            dummy={"sound": "failure", "loose": "passed", "only_for_the_dummy": "passed", "crash": "error"},
        )
    )
    assert {name: [reason["id"] for reason in listed] for name, listed in reasons(tasks).items()} == {
        "broken": ["gold_fail"],
        "skipped": ["gold_fail"],
        "flaky": ["gold_flaky"],
        "random[1]": ["gold_flaky"],
        "loose": ["dummy_pass"],
        "only_for_the_dummy": ["gold_fail", "dummy_pass"],
    }
    assert f"{FIRST}: 1 of 7 tests count.\n  gold_fail (3): The original program fails it.\n" in report
    assert "    main/flaky (passed in 2 runs, error in 1 run)\n" in report
    assert "Warning: Some runs lacked main/only_for_the_dummy, main/random[1]." in report
    task = Task.objects.get(pk=FIRST)
    assert (task.test_count, task.counted_count) == (7, 1)
    assert list(FileReference.objects.values_list("owner", flat=True)) == [f"task {FIRST}"]
    assert not Job.objects.exists()


def test_calibrating_again_changes_nothing_whatever_the_order_of_the_tests(calibrate, tasks):
    calibrate(runs({"a": "passed", "b": "failure", "ü/c": "passed"}))
    written = contents(tasks)
    assert "1 unchanged" in calibrate(runs({"ü/c": "passed", "b": "failure", "a": "passed"}))
    assert "1 unchanged" in site.command("load_tasks", tasks)
    assert contents(tasks) == written


def test_an_authors_reasons_and_keys_are_kept_and_only_the_calibrations_are_replaced(
    calibrate, tasks, sandbox
):
    by_hand = {"id": "gold_flaky", "note": "Fails at midnight."}
    old_branch = {"ignored": True, "ignore_reason": "Too slow.", "tests": ["z"]}
    ignored_tests = [
        {"name": "by_hand", "reasons": [by_hand, GOLD_FAIL]},
        {"name": "bare"},
        {"name": "mended", "reasons": [GOLD_FAIL]},
        {"name": "gone", "reasons": [by_hand]},
    ]
    main_branch = {"tests": ["stale"], "ignored_tests": ignored_tests, "owner": "Ada"}
    path = files.write(
        tasks / FIRST / "tests.json", {"branches": {"main": main_branch, "old": old_branch}, "v": 2}
    )
    path.chmod(0o640)

    report = calibrate(runs({"by_hand": "passed", "bare": "failure", "mended": "passed"}))
    assert sandbox.arguments.task_definition.suite.branches == {"main"}
    assert reasons(tasks) == {
        "by_hand": [by_hand],
        "bare": [{"id": "unspecified"}, GOLD_FAIL],
        "gone": [by_hand],
    }
    assert branches(tasks)["main"]["tests"] == ["bare", "by_hand", "mended"]
    assert (branches(tasks)["main"]["owner"], branches(tasks)["old"]) == ("Ada", old_branch)
    assert (json.loads(path.read_text())["v"], path.stat().st_mode & 0o777) == (2, 0o640)
    assert "Ignored for your own reasons alone: main/by_hand." in report
    assert "counted again: main/mended." in report
    assert "Warning: tests.json ignores main/gone, but no such test ran." in report


@pytest.mark.parametrize(("written", "real"), [("tests.t", "eval.tests.t"), ("eval.tests.t", "tests.t")])
def test_names_follow_pytests_root_folder_and_take_their_reasons_along(calibrate, tasks, written, real):
    by_hand = [{"id": "slow_or_hang"}]
    branch = {
        "tests": [f"{written}.a", f"{written}.b"],
        "ignored_tests": [{"name": f"{written}.b", "reasons": by_hand}],
    }
    files.write(tasks / FIRST / "tests.json", {"branches": {"main": branch}})
    calibrate(runs({f"{real}.a": "passed", f"{real}.b": "passed"}))
    assert branches(tasks)["main"]["tests"] == [f"{real}.a", f"{real}.b"]
    assert reasons(tasks) == {f"{real}.b": by_hand}


def test_the_flags_reach_the_sandbox_and_a_packed_branch_is_found(calibrate, tasks, sandbox):
    files.write(tasks / FIRST / "tests/main.tar.gz", b"packed")
    (tasks / FIRST / "tests/main/eval/run.sh").unlink()
    calibrate([result({"a": "passed"})] * 5 + [result({})], "--repeats=5", "--network", "--staff-only")
    assert (sandbox.test_for_calibration.call_count, sandbox.arguments.tests_have_network) == (6, True)
    assert not Board.objects.get(pk="own").public


def test_a_branch_that_the_dummy_cannot_run_gets_a_warning(calibrate):
    errors = {"main": [{"error_code": "results_read_failed", "error_details": ""}]}
    report = calibrate([*SOUND[:3], result({}, eval_json={"test_branch_errors": errors})])
    assert "Warning: The branch main gave no results for a program that does nothing" in report


def test_a_task_without_an_original_needs_a_tests_json_of_its_own(calibrate, tasks, sandbox):
    sandbox.original.return_value = None
    with pytest.raises(CommandError, match=f"{FIRST} has no original program.* Give it reference/"):
        calibrate([])
    files.write(tasks / FIRST / "tests.json", {"branches": {"main": {"tests": ["a"]}}})
    assert "Its tests.json is loaded as it is." in calibrate([])
    assert branches(tasks) == {"main": {"tests": ["a"]}}


def unbuilt(error_code):
    return [result({}, built_image=None, eval_json={"error_code": error_code, "error_details": "cc: oops"})]


def stopped_branch():
    errors = {"main": [{"error_code": "results_read_failed", "error_details": "Stopped: the time limit."}]}
    return [result({}, eval_json={"test_branch_errors": errors})]


@pytest.mark.parametrize(
    ("results", "message"),
    [
        (unbuilt("compile_failed"), r"/reference did not build \(compile_failed\).\ncc: oops"),
        (unbuilt("copy_executable_failed"), "/reference/compile.sh made no ./executable"),
        (stopped_branch(), ": The branch main failed to run .*\nStopped: the time limit"),
        ([result({})], ": The branch main ran no test"),
        ([result({"a": "error"}, missing_packages={"main": "No module"})], ".*LEADERBOARD_EVAL_PACKAGES"),
        (
            runs({"a": "failure", "b": "passed"}, dummy={"b": "passed"}),
            " has no test that would count(?s:.*)main/b",
        ),
    ],
)
def test_a_fault_in_a_later_task_writes_and_loads_nothing(calibrate, tasks, results, message):
    add_task(tasks, SECOND)
    before = contents(tasks)
    with pytest.raises(CommandError, match=SECOND + message):
        calibrate(SOUND + results)
    assert contents(tasks) == before
    assert_nothing_is_stored()


def test_an_interruption_while_loading_puts_the_old_files_back(calibrate, tasks, monkeypatch):
    add_task(tasks, SECOND)
    files.write(tasks / SECOND / "tests.json", {"branches": {}})
    before = contents(tasks)
    monkeypatch.setattr("leaderboard.importing.catalogue.create_board", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        calibrate(SOUND * 2)
    assert contents(tasks) == before
    assert_nothing_is_stored()


def test_an_edit_during_the_calibration_is_not_overwritten(calibrate, tasks):
    add_task(tasks, SECOND)

    def results():
        yield from SOUND
        files.write(tasks / SECOND / "tests.json", "edited")
        yield from SOUND

    with pytest.raises(CommandError, match="was changed during the calibration"):
        calibrate(results())
    assert (tasks / SECOND / "tests.json").read_text() == "edited"
    assert not (tasks / FIRST / "tests.json").exists()


def test_all_the_faults_that_need_no_run_are_listed_before_any(calibrate, tasks, sandbox):
    for name in ("absent", "empty", "malformed", "stray"):
        add_task(tasks, f"own__{name}.1")
    (tasks / FIRST / "reference/compile.sh").unlink()
    files.write(tasks / "own__absent.1/tests.json", {"branches": {"lost": {"tests": ["a"]}}})
    (tasks / "own__empty.1/tests").rename(tasks / "own__empty.1/test")
    files.write(tasks / "own__malformed.1/tests.json", "")
    files.write(tasks / "own__stray.1/tests/eval/run.sh", "")
    with pytest.raises(CommandError) as raised:
        calibrate([], "--board=official")
    for message in (
        "The board official has other tasks",
        f"{FIRST}/reference has no compile.sh",
        "own__absent.1/tests.json has the branch lost, but tests/ does not",
        "own__empty.1 has no tests to run",
        "own__malformed.1/tests.json is empty",
        "own__stray.1/tests/eval has no eval/run.sh",
    ):
        assert message in str(raised.value)
    assert sandbox.mock_calls == []


def test_a_folder_that_cannot_be_written_is_refused_before_any_run(calibrate, sandbox, monkeypatch):
    # Permissions would not stop root, as whom the tests may run.
    read_only = OSError(errno.EROFS, "Read-only file system")
    monkeypatch.setattr("scoring.calibration.task_folder.TemporaryFile", Mock(side_effect=read_only))
    with pytest.raises(CommandError, match=r"cannot be written: Read-only file system.*calibrate a copy"):
        calibrate([])
    assert sandbox.mock_calls == []


def test_the_flags_are_refused_where_they_mean_nothing(tasks):
    def refusal(*arguments):
        with pytest.raises(CommandError) as raised:
            site.command("load_tasks", *arguments)
        return str(raised.value)

    assert f"{FIRST} has no tests.json. `load_tasks --calibrate` derives one" in refusal(tasks)
    assert "needs a folder" in refusal("--calibrate")
    assert "need --calibrate" in refusal(tasks, "--network")
    assert "at least 2" in refusal(tasks, "--calibrate", "--repeats=1")
    add_task(tasks, GRON)
    assert "has an official one" in refusal(tasks, "--calibrate")


def test_a_worker_cleans_up_after_a_command_that_lost_the_engine(calibrate, sandbox):
    sandbox.engine.sweep.side_effect = [EngineError("No Docker engine answered."), None]
    with pytest.raises(CommandError, match="The container disappeared"):
        calibrate(EngineError("The container disappeared."))
    site.work()
    assert (Job.objects.get().state, sandbox.engine.sweep.call_count) == ("done", 2)


def test_a_worker_cleans_up_after_a_command_that_was_killed(calibrate, sandbox, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(calibration_job.CalibrationJob, "clean_up", Mock(side_effect=SystemExit))
        with pytest.raises(SystemExit):
            calibrate(SystemExit)
    assert (len(live_leases()), FileReference.objects.count()) == (1, 1)
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    sweeps.take_back_abandoned()
    site.work()
    assert (live_leases(), FileReference.objects.count()) == (set(), 0)
    sandbox.engine.sweep.assert_called_once()


def test_a_control_names_a_run_sh_without_junit_xml_as_its_cause():
    without_junit = replace(result({"a": "not_run"}), branches_with_unexplained_junit_fault=["main"])
    assert "add --junitxml=eval/results.xml" in likely_cause(without_junit, {"main/a"}, had_network=False)

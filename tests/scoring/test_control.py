"""Tests that the original fails here say nothing about a solution."""

import json
import shutil

import pytest
from django.core.management import CommandError

from leaderboard.core.counting import CountingRules
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.core.suite import Branch, Suite
from leaderboard.models import Run
from scoring.actions import evaluations, example
from scoring.harness.causes import likely_cause
from scoring.harness.records import HarnessResult
from scoring.models import Control, Evaluation
from scoring.queries.comparing import compare_with_claim
from scoring.queries.verification import verification_of
from tests.support import files, site
from tests.support.solutions import RPN, solution

SUITE = Suite().updated({"b": Branch([str(number) for number in range(200)])})
FIRST_TWENTY = range(20)

TESTS_WITH_AND_WITHOUT_NETWORK = """import socket, subprocess

def test_offline():
    assert subprocess.check_output(["./executable", "1", "2", "+"]) == b"3\\n"

def test_online():
    assert len(socket.if_nameindex()) > 1, "Network is unreachable"
"""
TEST_NAMES = ["eval.tests.test_stack.test_offline", "eval.tests.test_stack.test_online"]


def failing(*numbers):
    statuses = {f"b/{n}": Status.FAILURE if n in numbers else Status.PASSED for n in range(200)}
    return Outcomes.from_statuses(statuses, SUITE)


@pytest.mark.parametrize(
    ("claim", "rerun", "matches"),
    [
        pytest.param(failing(), failing(*FIRST_TWENTY), True, id="a solve fails only those"),
        pytest.param(failing(), failing(*FIRST_TWENTY, 20), False, id="a solve fails one more"),
        pytest.param(failing(*FIRST_TWENTY), failing(), True, id="passing them is no difference"),
        pytest.param(failing(99), failing(99, 20, 21), False, id="the tolerance is of the compared tests"),
        pytest.param(1.0, failing(*FIRST_TWENTY), True, id="a bare solve"),
        pytest.param(1.0, failing(*FIRST_TWENTY, 20), False, id="a bare solve fails one more"),
        pytest.param(0.9, failing(), True, id="a bare score may have failed them"),
        pytest.param(0.88, failing(), False, id="a bare score is too low even so"),
        pytest.param(0.95, failing(*range(40)), False, id="a bare score is too high even so"),
    ],
)
def test_the_originals_failures_count_neither_for_nor_against(claim, rerun, matches):
    left_out = {f"b/{number}" for number in FIRST_TWENTY}
    comparison = compare_with_claim(claim, rerun, CountingRules(SUITE), 1, left_out)
    assert (comparison.matches, comparison.left_out) == (matches, 20)
    assert comparison.reproduced == CountingRules(SUITE).tally(rerun).score


@pytest.mark.parametrize(
    ("message", "facts", "cause"),
    [
        ("", {"built_image": None}, "It did not build: no compiler"),
        ("", {"missing_packages": {"b": "No module named lxml"}}, "missing package: No module named lxml"),
        ("", {"limit_notes": ["It reached the memory limit."]}, "It reached the memory limit."),
        ("curl: (6) Could not resolve host", {}, "need the network, which was off"),
        ("socket: Operation not permitted", {}, "need a privilege"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'tmux'", {}, "a program which the image"),
        ("assert 1 == 2", {}, "The failures show no cause"),
    ],
)
def test_the_likely_cause(message, facts, cause):
    test_results = [
        {"branch": "b", "name": "counted", "extra": {"message": message}},
        {"branch": "b", "name": "ignored", "extra": {"message": "Network is unreachable"}},
    ]
    plain_result = {
        "eval_json": {"test_results": test_results, "error_details": "no compiler"},
        "audit_findings": [],
        "missing_packages": {},
        "limit_notes": [],
        "built_image": "built",
    }
    assert cause in likely_cause(HarnessResult(**plain_result | facts), {"b/counted"}, had_network=False)


def test_an_honest_run_matches_although_some_tests_need_the_network(engine, tmp_path):
    task_folder = shutil.copytree(example.FOLDER / "tasks", tmp_path / "example") / RPN
    files.write(task_folder / "tests/stack/eval/tests/test_stack.py", TESTS_WITH_AND_WITHOUT_NETWORK)
    files.write(task_folder / "tests.json", json.dumps({"branches": {"stack": {"tests": TEST_NAMES}}}))
    site.command("load_tasks", tmp_path / "example")
    run_folder = solution(tmp_path / "run")
    files.write(run_folder / "_stats/score.json", {RPN: {f"stack/{name}": True for name in TEST_NAMES}})
    site.imported(run_folder, board="example")

    site.command("verify", "run", "--no-replay")
    run = Run.objects.get(pk="run")
    [verified] = verification_of(run.revision).verified_tasks
    assert (verified.matches, verified.comparison.left_out, verified.comparison.reproduced) == (True, 1, 0.5)
    assert (run.evidence, site.flags()) == ("reproduced", {})
    assert Control.objects.get().recording is None

    with pytest.raises(CommandError, match=r"^There is no draft yet\. 1 task is inconclusive\."):
        site.command("evaluate", run_folder, "--no-replay")
    [task] = Evaluation.objects.first().tasks.all()
    assert (task.state, task.score, Control.objects.count()) == ("inconclusive", 0.5, 1)
    assert task.problems == [
        "The original program fails 1 of the 2 counted tests here. "
        "The likely cause is that the tests need the network, which was off."
    ]
    evaluations.retry(task.evaluation_id)
    assert not Control.objects.exists()

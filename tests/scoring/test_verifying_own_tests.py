"""A verification counts the tests that a model wrote only if the run counted them."""

from unittest.mock import Mock

import pytest

from leaderboard.core.suite import branch_of
from leaderboard.models import Job, Run
from scoring.actions import task_results
from scoring.calls.replay import NoReplay, Replay
from scoring.harness.records import HarnessResult
from scoring.models import Evaluation, TaskEvaluation
from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db

OWN_TESTS = [(f"{branch_of(files.counted()[0])}/test_mine.test_{number}", "failure") for number in range(9)]


@pytest.mark.parametrize(
    ("claim", "total", "is_held"),
    [
        (dict.fromkeys(files.counted(), True), 224, False),
        (1.0, 224, False),
        (dict.fromkeys(files.counted(), True) | {test: False for test, _ in OWN_TESTS}, 233, True),
        (224 / 233, 233, True),
    ],
    ids=["left out", "left out of a bare score", "counted", "counted in a bare score"],
)
def test_the_re_run_matches(tmp_path, monkeypatch, claim, total, is_held):
    monkeypatch.setattr(task_results, "follow_up_task_change", Mock())
    site.imported(files.run_folder(tmp_path / "run", score={GRON: claim}))
    evaluation = Evaluation.objects.create(name="run", revision=Run.objects.get(pk="run").revision)
    task = TaskEvaluation.objects.create(
        evaluation=evaluation, task_id=GRON, solution={}, job=Job.objects.create(kind="evaluate_task")
    )
    harness_result = HarnessResult(
        eval_json=files.evaluation([*files.records(), *OWN_TESTS]),
        audit_findings=[],
        missing_packages={},
        limit_notes=[],
        built_image="built",
    )
    tested = task_results.TestedSolution(
        harness_result=harness_result,
        environment={},
        control=None,
        replay=Replay(skipped=NoReplay.NO_ORIGINAL),
    )
    task_results.store_result(task, tested, lease=Mock(), scratch=tmp_path)
    task.refresh_from_db()
    assert task.comparison["matches"]
    assert (task.passed, task.total) == (224, total)
    assert bool(task.audit) is is_held

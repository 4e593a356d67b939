"""The arrays that each write packs give the same values as the results themselves."""

import numpy as np
import pytest

from leaderboard.actions.strikes import strike
from leaderboard.actions.transactions import bump_data_version
from leaderboard.models import PackedBoard, Result, Run
from leaderboard.queries import task_values as module
from leaderboard.queries.task_values import task_values
from tests.support import files, site
from tests.support.real import GRON, SEQTK

pytestmark = pytest.mark.django_db

NAN = np.nan


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "_MIN_RUNS_TO_UNPACK", 1)
    site.board("two", [GRON, SEQTK])
    evals = {GRON: files.evaluation(files.records(failing=1))}
    site.imported(files.run_folder(tmp_path / "run", evals, cost={GRON: 2.5, SEQTK: 0}), board="two")
    return Run.objects.get(pk="run")


def assert_values(run, task_ids, expected, **options):
    np.testing.assert_array_equal(task_values([run], task_ids, **options)[run.revision_id], expected)


def test_packed_values_are_read_in_place_of_the_results(run):
    Result.objects.update(cost=99)
    assert_values(run, [SEQTK, GRON], [[NAN, 223 / 224], [0, 2.5], [NAN, NAN]])
    assert_values(run, [GRON], [[223 / 224], [2.5], [NAN]])


def test_the_results_are_read_if_the_packed_values_lack_a_task_or_are_stale(run):
    Result.objects.update(cost=99)
    assert_values(run, ["other", GRON], [[NAN, 223 / 224], [NAN, 99], [NAN, NAN]])
    bump_data_version()
    assert PackedBoard.objects.filter(board="two").exists()
    assert_values(run, [GRON], [[223 / 224], [99], [NAN]])


def test_a_strike_is_packed_but_stays_out_of_the_official_values(run):
    failed_tests = [test for test, status in files.records(failing=1) if status != "passed"]
    strike({GRON: failed_tests}, "Flaky.")
    assert_values(run, [GRON], [[1], [2.5], [NAN]])
    assert_values(run, [GRON], [[223 / 224], [2.5], [NAN]], without_local_strikes=True)

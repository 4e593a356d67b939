"""Files in the shape of real ones that were once misread or refused."""

import pytest

from leaderboard.core.errors import LeaderboardError
from tests.support import site
from tests.support.real import GRON, SEQTK

pytestmark = pytest.mark.django_db


@pytest.fixture
def cases(data):
    return data / "cases"


def test_two_score_columns_are_refused(cases):
    with pytest.raises(LeaderboardError, match="score and pass_rate"):
        site.imported(cases / "two-score-columns/t.csv", model="Run")


def test_a_rounded_solve_is_not_resolved(cases):
    figures = site.imported(cases / "rounded-solve/t.csv", model="Run").figures
    assert (figures.resolved, figures.almost) == (0, 0.5)


def test_a_cost_of_zero_is_unknown(cases):
    plan = site.imported(cases / "zero-cost/run")
    assert plan.figures.cost_per_task is None
    assert "Every cost is 0" in str(plan.warnings[0])


def test_submission_yml_is_read(cases):
    configuration = site.imported(cases / "manifest-name/run").run.configuration
    assert (configuration.model, configuration.internet, configuration.attempts) == ("Model Four", True, 5)


def test_lfs_pointers_for_logs_and_solutions_only_give_a_warning(cases):
    plan = site.imported(cases / "lfs-logs/run")
    assert plan.run.evidence == "consistent"
    assert "Git LFS pointers" in str(plan.warnings[0])


def test_shards_are_one_run(cases):
    plan = site.imported(cases / "sharded-run/run", model="Run")
    assert plan.draft.scored_tasks == {GRON, "wfxr__csview.8ac4de0"}


@pytest.mark.parametrize("file_name", ["list.json", "wrapped.json", "rows.jsonl"])
def test_a_json_table_is_read(cases, file_name):
    site.imported(cases / "json-table" / file_name, model="Run")
    assert (site.result().score, site.result(task=SEQTK).score) == (0.9, 0.5)


def test_a_third_partys_table_states_that_it_had_no_internet(data):
    assert site.imported(data / "third-party/rollout-b.csv").placement.manifest.internet is False

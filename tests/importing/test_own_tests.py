"""Tests that a model wrote into its workspace do not count where score.json leaves them out."""

import pytest
from django.core.management import CommandError

from leaderboard.core.suite import branch_of
from leaderboard.models import Result, Run
from leaderboard.queries.exports import run_export
from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db

BRANCH = branch_of(files.counted()[0])
OWN_FAILURE = (f"{BRANCH}/tests.test_mine.test_<b>fails", "failure")
OWN_PASS = (f"{BRANCH}/tests.test_mine.test_passes", "passed")


def passes(records):
    return {test: status == "passed" for test, status in records}


def import_run(tmp_path, claim, failing=0):
    evals = {GRON: [*files.records(failing), OWN_FAILURE, OWN_PASS]}
    return site.imported(files.run_folder(tmp_path / "run", evals, score={GRON: claim}))


@pytest.mark.parametrize(("form", "evidence"), [("run", "consistent"), ("entry", "tests")])
def test_a_run_and_its_entry_have_the_same_figures(data, form, evidence):
    plan = site.imported(data / "cases/own-tests" / form)
    assert (plan.figures.resolved, plan.figures.almost) == (0.5, 0.5)
    assert plan.run.evidence == evidence
    assert list(site.flags("own-tests")) == (["unlisted_left_out"] if form == "run" else [])


def test_an_eval_json_alone_counts_the_models_tests(data):
    site.imported(data / f"cases/own-tests/run/{GRON}/{GRON}.eval.json", model="Run")
    assert (site.result().passed, site.result().total) == (224, 225)


@pytest.mark.parametrize(
    ("claim", "failing", "passed", "total", "codes"),
    [
        (passes(files.records()), 0, 224, 224, ["unlisted_left_out"]),
        (passes([*files.records(), OWN_FAILURE]), 0, 224, 225, ["unlisted_left_out"]),
        (passes([*files.records(), OWN_FAILURE, OWN_PASS]), 0, 225, 226, []),
        (1.0, 0, 224, 224, ["unlisted_left_out"]),
        (0.955, 10, 214, 224, ["unlisted_left_out"]),
        (0.996, 0, 225, 226, []),
        # Rounding explains this score with the model's tests as well as without them.
        (0.509, 110, 115, 226, []),
    ],
    ids=["all out", "one out", "none out", "score", "rounded score", "score with them", "score either way"],
)
def test_score_json_stands(tmp_path, claim, failing, passed, total, codes):
    assert import_run(tmp_path, claim, failing).run.evidence == "consistent"
    assert (site.result().passed, site.result().total) == (passed, total)
    assert list(site.flags()) == codes
    assert "0 differences" in site.command("check_scores")


@pytest.mark.parametrize(
    "claim",
    [
        passes(files.records()),
        passes(files.records(1)[1:]),
        passes([*files.records(1), (OWN_FAILURE[0], "passed")]),
        passes([*files.records(1), (f"{BRANCH}/invented", "passed")]),
        1.0,
    ],
    ids=[
        "a listed test passes",
        "a listed test is left out",
        "an own test passes",
        "a test is added",
        "score",
    ],
)
def test_any_other_difference_is_a_mismatch(tmp_path, claim):
    assert import_run(tmp_path, claim, failing=1).run.evidence == "tests"
    assert (site.result().passed, site.result().total) == (224, 226)
    assert list(site.flags()) == ["score_mismatch"]


@pytest.mark.parametrize("claim", [{"one/a": True, "one/b": False}, 0.5], ids=["tests", "score"])
def test_left_out_tests_stay_out_when_a_later_catalogue_lists_one(tmp_path, claim):
    task = "example__tool.abc1234"

    def load_catalogue(*tests):
        folder = files.catalogue_task(tmp_path / "tasks", task, {"one": {"tests": tests}})
        site.command("load_tasks", folder, "--board=own")

    load_catalogue("a", "b")
    records = [("one/a", "passed"), ("one/b", "failure"), ("one/x", "failure"), ("one/y", "failure")]
    site.imported(files.run_folder(tmp_path / "run", {task: records}, score={task: claim}), board="own")
    load_catalogue("a", "b", "x")
    assert site.result(task=task).score == 0.5
    assert "0 differences" in site.command("check_scores")
    Result.objects.update(score=0.25)
    with pytest.raises(CommandError, match="1 difference"):
        site.command("check_scores")


def test_the_note_casts_no_doubt(tmp_path, page):
    import_run(tmp_path, passes(files.records()))
    html = page(f"/runs/run/tasks/{GRON}/")
    assert "score.json leaves out 2 tests" in html
    assert "test_&lt;b&gt;fails" in html
    assert 'class="doubt"' not in html
    assert "flagged" not in page("/runs/run/badge.svg")


def test_an_export_has_the_same_score_and_note(tmp_path):
    import_run(tmp_path, passes(files.records()))
    for name, content in run_export(Run.objects.get(pk="run")).items():
        files.write(tmp_path / "export" / name, content)
    site.imported(tmp_path / "export", id="copy")
    assert (site.result("copy").passed, site.result("copy").total) == (224, 224)
    assert site.flags("copy")["unlisted_left_out"] == site.flags()["unlisted_left_out"]

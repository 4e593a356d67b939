import shutil

import pytest

from leaderboard.actions.runs import withdraw
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Configuration, Revision, Run, SiteState
from tests.support import files, site
from tests.support.real import GRON, RUN

pytestmark = pytest.mark.django_db


def legacy(path, score=0.5, **about):
    return files.run_folder(path, about=files.manifest(**about), score={GRON: score})


def per_test(path, failing=1, **about):
    return files.run_folder(path, {GRON: files.records(failing)}, files.manifest(**about))


@pytest.mark.parametrize("packing", ["zip", "gztar"])
def test_the_same_content_changes_nothing_however_it_is_packed(tmp_path, packing):
    site.imported(per_test(tmp_path / "a"))
    before = SiteState.current_data_version(), Revision.objects.count()
    packed = shutil.make_archive(tmp_path / "packed", packing, tmp_path, "a")
    assert "already there" in site.command("import_results", packed)
    assert (SiteState.current_data_version(), Revision.objects.count()) == before


def test_stronger_evidence_becomes_the_revision_whole(tmp_path):
    site.imported(files.scored_folder(tmp_path / "a", 0.5, files.manifest(), tasks=100))
    site.imported(per_test(tmp_path / "b"))
    assert (site.row("run").evidence, site.row("run").figures.tasks_attempted) == ("tests", 1)


@pytest.mark.parametrize(
    "second",
    [lambda path: legacy(path, 0.9), lambda path: per_test(path, submitter="Someone else")],
    ids=["no stronger", "another submitter"],
)
def test_any_other_change_needs_replace_and_keeps_history(tmp_path, second):
    site.imported(legacy(tmp_path / "a"))
    with pytest.raises(LeaderboardError, match="--replace"):
        site.imported(second(tmp_path / "b"))
    assert site.result().score == 0.5
    assert not Revision.objects.filter(run=None).exists()
    site.imported(tmp_path / "b", replace=True)
    assert site.result().score > 0.5
    assert Run.objects.get(pk="run").revisions.count() == 2


def test_going_back_to_earlier_content_needs_replace(tmp_path):
    site.imported(legacy(tmp_path / "a"))
    site.imported(per_test(tmp_path / "b"))
    assert "earlier revision" in site.command("import_results", tmp_path / "a")
    assert site.row("run").evidence == "tests"
    site.imported(tmp_path / "a", replace=True)
    assert site.row("run").evidence == "task_scores"
    assert Run.objects.get(pk="run").revisions.count() == 2


def test_a_known_id_keeps_its_configuration_and_says_so(tmp_path):
    site.imported(legacy(tmp_path / "a"))
    [warning] = site.import_warnings(per_test(tmp_path / "b"), provider="Elsewhere")
    assert (site.row("run").configuration.model, site.row("run").configuration.provider) == ("Model", "Acme")
    assert "keeps its provider (Acme, not Elsewhere)" in warning


def test_a_new_revisions_set_up_is_marked_and_never_hidden_in_a_group(tmp_path):
    online = files.manifest() | {"setup": {"internet": True}}
    site.imported(legacy(tmp_path / "a"))
    site.imported(files.run_folder(tmp_path / "b", {GRON: files.records()}, online))
    assert site.row("run").configuration.departures == ["internet access"]
    site.imported(legacy(tmp_path / "c", 0.7, run_id="offline"))
    with pytest.raises(LeaderboardError, match="had internet access, and the other runs of offline did not"):
        site.imported(tmp_path / "b", id="joining", configuration="offline")


def test_another_effort_of_one_model_is_not_stronger_evidence(tmp_path):
    site.imported(legacy(tmp_path / "a", run_id=""), effort="low")
    with pytest.raises(LeaderboardError, match=r"of Model \(low\) in loop, and these are of Model \(high\)"):
        site.imported(per_test(tmp_path / "b", run_id=""), effort="high")


def test_a_hidden_run_fills_in_no_public_configuration(tmp_path):
    site.board("private", [GRON], public=False)
    site.imported(legacy(tmp_path / "a"))
    site.imported(
        per_test(tmp_path / "b", run_id="secret"), configuration="run", board="private", effort="max"
    )
    assert site.row("run").configuration.effort == ""


def test_a_bare_run_directory_fills_in_a_published_row(tmp_path):
    (files.scored_folder(tmp_path / "a", 0.5) / "submission.yaml").unlink()
    assert site.import_warnings(tmp_path / "a", id=RUN) == []
    assert site.row(RUN).evidence == "task_scores"
    assert (Run.objects.count(), Configuration.objects.count()) == (30, 30)


@pytest.mark.parametrize(("options", "effort"), [({}, "high"), ({"effort": "max"}, "max")])
def test_the_id_and_the_effort_come_from_the_model(tmp_path, options, effort):
    site.imported(legacy(tmp_path / "a", run_id="", model="New 1.5 (high reasoning)"), **options)
    about = Run.objects.get(pk="new-1.5-high-reasoning").configuration
    assert (about.model, about.effort) == ("New 1.5", effort)


def test_a_copy_is_flagged_for_as_long_as_the_original_is_public(tmp_path):
    site.imported(per_test(tmp_path / "a"))
    passes = {test: status == "passed" for test, status in files.records(failing=1)}
    plan = site.imported(files.run_folder(tmp_path / "copy", score={GRON: passes}))
    assert plan.warnings[0].message == "The results are identical to those of run."
    site.imported(files.run_folder(tmp_path / "run", {GRON: files.records(1)}, cost={GRON: 1}), replace=True)
    assert (list(site.flags("copy")), site.flags("run")) == (["duplicate"], {})
    withdraw(Run.objects.get(pk="run"), "Not ours.")
    assert site.flags("copy") == {}


def test_the_same_score_from_other_tests_is_no_copy(tmp_path):
    site.imported(per_test(tmp_path / "a"))
    site.imported(
        files.run_folder(tmp_path / "other", {GRON: [*files.records(), (files.counted()[9], "failure")]})
    )
    assert site.flags("other") == {}


def test_moving_to_another_board_needs_replace(tmp_path):
    site.board("small", [GRON])
    site.imported(legacy(tmp_path / "a"))
    with pytest.raises(LeaderboardError, match="already on the board official"):
        site.imported(tmp_path / "a", board="small")
    site.imported(tmp_path / "a", board="small", replace=True)
    assert (site.row("run"), site.row("run", "small").rank) == (None, 1)


def test_published_figures_stay_with_their_board(tmp_path, api):
    site.board("small", [GRON])
    site.imported(per_test(tmp_path / "a"), id=RUN, board="small", replace=True)
    assert api(f"runs/{RUN}/")["published"] is None

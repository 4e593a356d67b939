"""After an upgrade, the stored files are read again and the results are corrected."""

import errno
from importlib import import_module
from unittest.mock import Mock, patch

import pytest
import yaml
from django.apps import apps
from django.core.files.storage import default_storage

from leaderboard.actions.runs import disqualify
from leaderboard.actions.strikes import strike
from leaderboard.core.claims import CheckedClaim
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.flags import Finding, FlagCode
from leaderboard.core.problems import Code
from leaderboard.core.suite import branch_of
from leaderboard.maintenance.revision_repair import repair_revision
from leaderboard.maintenance.setup import bring_site_up_to_date
from leaderboard.maintenance.stored_submissions import read_again
from leaderboard.models import Configuration, Event, Flag, Result, Revision, Run, SiteState, blobs
from leaderboard.queries.exports import run_export
from tests.support import files, site
from tests.support.real import GRON, SEQTK

pytestmark = pytest.mark.django_db

migration = import_module("leaderboard.migrations.0006_reread_revisions")


def check_claim_as_first_released(claim, evaluated, suite):
    mismatch = Finding(code=FlagCode.SCORE_MISMATCH, message="They differ.")
    return CheckedClaim(outcomes_to_score=evaluated, agrees=False, findings=[mismatch])


def import_as_first_released(folder, failing=0, **options):
    """Imports a run whose score.json leaves out a failing test of the model's, and counts that test."""
    evals = {}
    scores = {}
    for task in (GRON, SEQTK):
        records = files.records(failing, task)
        evals[task] = [*records, (f"{branch_of(records[0][0])}/test_mine.test_own", "failure")]
        scores[task] = {test: status == "passed" for test, status in records}
    with patch("leaderboard.formats.run_folder.check_claim", check_claim_as_first_released):
        site.imported(files.run_folder(folder, evals, score=scores), **options)


def upgrade():
    migration.list_revisions_with_files(apps, None)
    bring_site_up_to_date()


def waiting_revisions():
    return SiteState.objects.get().revisions_to_reread


def test_results_evidence_and_flags_are_corrected_once(tmp_path, api):
    import_as_first_released(tmp_path / "run")
    assert api("runs/run/")["resolved"] == 0
    upgrade()
    assert (api("runs/run/")["resolved"], api("runs/run/")["evidence"]) == (1, "consistent")
    assert list(site.flags()) == ["unlisted_left_out"]
    detail = api("history/")["results"][0]["detail"]
    assert f"{SEQTK} from 99.8% to 100.0%, {GRON} from 99.6% to 100.0%." in detail
    assert "from tests to consistent" in detail
    assert "0 differences" in site.command("check_scores")

    event_count = Event.objects.count()
    with patch("leaderboard.maintenance.setup.reread_revisions") as reread_revisions:
        bring_site_up_to_date()
    reread_revisions.assert_not_called()
    upgrade()
    assert Event.objects.count() == event_count


def test_corrections_and_verifications_stay(tmp_path):
    import_as_first_released(tmp_path / "run", failing=1)
    run = Run.objects.get(pk="run")
    disqualify(run, SEQTK, "It cheated.")
    strike({GRON: files.counted()[:1]}, "Unfair.")
    Revision.objects.filter(run=run).update(evidence="reproduced")
    Flag.objects.create(revision=run.revision, task_id=GRON, code="not_reproduced", message="It differs.")
    upgrade()
    assert (site.result().passed, site.result().total, site.result(task=SEQTK).score) == (223, 223, 0)
    assert set(site.flags()) == {"disqualified", "not_reproduced", "unlisted_left_out"}
    assert Revision.objects.filter(run=run, evidence="reproduced", imported_evidence="consistent").exists()
    assert SEQTK not in Event.objects.first().detail


def test_an_earlier_revision_is_corrected_without_an_entry_in_the_history(tmp_path):
    import_as_first_released(tmp_path / "run")
    site.imported(files.run_folder(tmp_path / "later/run", score={GRON: 0.5}), replace=True)
    event_count = Event.objects.count()
    upgrade()
    assert sorted(Result.objects.filter(task=GRON).values_list("score", flat=True)) == [0.5, 1]
    assert Event.objects.count() == event_count


def test_each_run_of_a_table_gets_its_own_scores_and_metrics(tmp_path):
    table = f"task,model,score,seconds\n{GRON},A,0.5,60\n{GRON},B,0.7,90\n"
    site.command("import_results", files.write(tmp_path / "runs.csv", table))
    results_hash = Run.objects.get(pk="b").revision.results_hash
    Result.objects.update(seconds=None)
    Result.objects.filter(pk=site.result("b").pk).update(reported_score=1, score=1, cost=0)
    Revision.objects.filter(run="b").update(results_hash="outdated")
    upgrade()
    assert (site.result("a").score, site.result("a").seconds) == (0.5, 60)
    assert (site.result("b").score, site.result("b").seconds, site.result("b").cost) == (0.7, 90, None)
    assert Run.objects.get(pk="b").revision.results_hash == results_hash
    [event] = Event.objects.filter(kind="edited")
    assert event.detail.endswith("from 100.0% to 70.0%. Its cost figures are now unknown.")


def test_a_rounded_solve_and_costs_of_zero_are_corrected(tmp_path):
    table = files.write(tmp_path / "run.csv", f"task,score,resolved,cost\n{GRON},1.00,False,0\n")
    site.imported(table, model="Run")
    Result.objects.update(reported_score=1, score=1, cost=0)
    upgrade()
    assert (site.result().score, site.result().cost) == (223 / 224, None)
    assert "0 differences" in site.command("check_scores")


def test_a_log_that_was_taken_for_the_trajectory_gives_way_to_it(tmp_path, page):
    folder = files.add_trajectory(files.run_folder(tmp_path / "run", score={GRON: 0.5}))
    files.write(folder / GRON / "usage.jsonl", "{}")
    with patch("leaderboard.formats.layout.trajectory_files", return_value={GRON: f"{GRON}/usage.jsonl"}):
        site.imported(folder)
    upgrade()
    assert "I will look." in page(f"/runs/run/tasks/{GRON}/trajectory/")


def import_with_unread_trajectory(folder, manifest_hours=None, trajectory_hours=48, **options):
    """Imports a run without reading its trajectory, which states a time limit."""
    manifest = files.manifest(folder.name) | {"setup": {"time_limit_hours": manifest_hours}}
    files.run_folder(folder, about=manifest, score={GRON: 0.5})
    settings = {"agent": {"wall_time_limit_seconds": trajectory_hours * 3600}}
    files.write(folder / GRON / f"{GRON}.traj.json", {"info": {"config": settings}, "messages": []})
    with patch("leaderboard.formats.trajectory_set_up._time_limit_hours", return_value=None):
        site.imported(folder, **options)


def stored_hours():
    return Configuration.objects.get(pk="run").time_limit_hours


@pytest.mark.parametrize("manifest_hours", [None, 6])
@pytest.mark.parametrize("edited_fields", [[], ["time_limit_hours"]])
def test_a_trajectorys_departure_is_taken_unless_an_admin_edited_it(tmp_path, manifest_hours, edited_fields):
    import_with_unread_trajectory(tmp_path / "run", manifest_hours)
    Configuration.objects.filter(pk="run").update(edited_set_up_fields=edited_fields)
    assert stored_hours() == manifest_hours
    upgrade()
    assert stored_hours() == (manifest_hours if edited_fields else 48)
    assert Event.objects.filter(detail__contains="48-hour limit").exists() == (not edited_fields)


def test_a_set_up_in_a_tables_columns_is_filled_in(tmp_path):
    table = files.write(tmp_path / "run.csv", f"task,score,time_limit_hours\n{GRON},0.5,48\n")
    with patch("leaderboard.formats.tables.set_up._stated_values", return_value={}):
        site.imported(table, model="Run")
    assert stored_hours() is None
    upgrade()
    assert stored_hours() == 48


def test_a_manifests_value_that_an_admin_cleared_stays_cleared(tmp_path):
    manifest = files.manifest() | {"setup": {"time_limit_hours": 48}}
    site.imported(files.run_folder(tmp_path / "run", about=manifest, score={GRON: 0.5}))
    Revision.objects.filter(run="run").update(manifest_data={"model": "Model"})
    Configuration.objects.filter(pk="run").update(time_limit_hours=None)
    upgrade()
    assert stored_hours() is None
    assert Run.objects.get(pk="run").revision.manifest.time_limit_hours is None


@pytest.mark.parametrize("other_hours", [None, 6])
def test_one_runs_departure_marks_a_shared_configuration(tmp_path, api, other_hours):
    import_with_unread_trajectory(tmp_path / "run", manifest_hours=6)
    manifest = files.manifest("other") | {"setup": {"time_limit_hours": other_hours}}
    other_folder = files.run_folder(tmp_path / "other", about=manifest, score={GRON: 0.7})
    site.imported(other_folder, configuration="run")
    upgrade()
    assert api("configurations/run/")["departures"] == ["48-hour limit"]
    assert "other runs may have had another set-up" in api("history/")["results"][0]["detail"]
    exported_manifest = yaml.safe_load(run_export(Run.objects.get(pk="other"))["submission.yaml"])
    assert exported_manifest["setup"] == {"time_limit_hours": other_hours or 48}


def test_a_shared_configuration_takes_the_highest_limit_of_its_runs(tmp_path):
    import_with_unread_trajectory(tmp_path / "run", trajectory_hours=12)
    import_with_unread_trajectory(tmp_path / "other", configuration="run")
    upgrade()
    assert stored_hours() == 48


def test_a_missing_file_leaves_only_its_own_revision(tmp_path):
    import_as_first_released(tmp_path / "lost", failing=7)
    import_as_first_released(tmp_path / "run")
    eval_name = blobs.storage_name(site.result("lost").eval_blob)
    default_storage.delete(eval_name)
    upgrade()
    assert (site.result("lost").total, site.result().total, waiting_revisions()) == (225, 224, [])


@pytest.mark.parametrize("function", [read_again, repair_revision])
def test_an_unexpected_error_leaves_only_its_own_revision(tmp_path, function):
    import_as_first_released(tmp_path / "odd", failing=7)
    import_as_first_released(tmp_path / "run")

    def fail_after_the_odd_run(revision, argument):
        returned_value = function(revision, argument)
        if revision.run_id == "odd":
            raise KeyError("unexpected")
        return returned_value

    with (
        patch(f"leaderboard.maintenance.rereading.{function.__name__}", fail_after_the_odd_run),
        patch("leaderboard.maintenance.rereading.logger") as logger,
    ):
        upgrade()
    assert (site.result("odd").total, site.result().total, waiting_revisions()) == (225, 224, [])
    logger.exception.assert_called_once()


def test_ambiguous_files_are_left_and_are_no_difference(tmp_path):
    import_as_first_released(tmp_path / "run")
    refusal = LeaderboardError("It has two score columns.", code=Code.AMBIGUOUS)
    with patch("leaderboard.maintenance.stored_submissions.read_results", side_effect=refusal):
        upgrade()
        output = site.command("check_scores")
    assert (site.result().total, waiting_revisions()) == (225, [])
    assert "is not checked, because its files are ambiguous: It has two score columns." in output
    assert "0 differences" in output


@pytest.mark.parametrize(
    ("function", "fault"),
    [
        ("_open_compressed", Mock(side_effect=OSError(errno.EIO, "S3 failed"))),
        ("exists", Mock(return_value=False)),
    ],
    ids=["failing", "not mounted"],
)
def test_storage_that_is_away_is_tried_again_at_the_next_start(tmp_path, function, fault):
    import_as_first_released(tmp_path / "run")
    with patch.object(blobs, function, fault):
        upgrade()
    assert site.result().total == 225
    bring_site_up_to_date()
    assert (site.result().total, waiting_revisions()) == (224, [])

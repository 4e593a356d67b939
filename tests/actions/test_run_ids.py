"""A run's id can be changed, and its old ids still lead to it."""

import pytest
from django.db import connection

from leaderboard.actions import runs
from leaderboard.actions.run_ids import change_run_id
from leaderboard.core.errors import LeaderboardError
from leaderboard.maintenance.setup import set_up
from leaderboard.models import Board, Run
from scoring.actions.fetching import last_fetch_job, start_fetch
from tests.support import files, site
from tests.support.real import GRON, RUN
from tests.support.routes import READS, address

pytestmark = pytest.mark.django_db

RUN_ROUTES = [name for name, arguments in READS.items() if "run" in arguments.split()]
COMPARISON_ROUTES = ["compare", "api:compare", "api:compare-tests"]


@pytest.fixture
def folder(tmp_path):
    return files.add_trajectory(files.run_folder(tmp_path / "old", {GRON: files.records(failing=1)}))


@pytest.fixture
def renamed(folder):
    site.imported(folder)
    return change_run_id(Run.objects.get(pk="old"), "new", "It had a typo.")


def test_the_run_keeps_what_it_has(folder, api):
    site.imported(folder)
    run = Run.objects.get(pk="old")
    runs.disqualify(run, GRON, "It cheated.")
    fetch_job = start_fetch(run)
    renamed = change_run_id(run, " new ", "It had a typo.")
    connection.check_constraints()
    assert (renamed.revision, renamed.configuration) == (run.revision, run.configuration)
    assert (renamed.revisions.count(), renamed.disqualifications.count(), renamed.events.count()) == (1, 1, 3)
    assert last_fetch_job(renamed) == fetch_job
    event = api("history/")["results"][0]
    assert (event["detail"], event["reason"]) == ("Its id changed from old to new.", "It had a typo.")


def test_every_address_under_an_old_id_leads_to_the_run(renamed, client):
    change_run_id(renamed, "newest", "It is clearer.")
    for name in RUN_ROUTES:
        old_address = address(name, run="old")
        response = client.get(old_address)
        assert response.status_code == 301, name
        assert response["Location"] == old_address.replace("/runs/old/", "/runs/newest/")
        assert "no-store" in response["Cache-Control"]
        assert client.get(response["Location"]).status_code == 200


@pytest.mark.parametrize("name", COMPARISON_ROUTES)
def test_a_comparison_follows_both_old_ids(renamed, tmp_path, client, name):
    site.imported(files.run_folder(tmp_path / "second", {GRON: files.records(failing=2)}))
    change_run_id(Run.objects.get(pk="second"), "other", "It is clearer.")
    path = address(name).partition("?")[0]
    response = client.get(f"{path}?a=old&b=second&board=official", follow=True)
    assert response.status_code == 200
    assert response.redirect_chain[-1][0] == f"{path}?a=new&b=other&board=official"


def test_the_comparisons_menu_selects_a_run_by_its_old_id(tmp_path, page):
    site.imported(files.scored_folder(tmp_path / "other", 0.6))
    change_run_id(site.imported(files.scored_folder(tmp_path / "old", 0.5)).run, "new", "It had a typo.")
    assert 'value="new" selected' in page("/compare/", a="old")


@pytest.mark.parametrize("hidden_by", ["withdrawal", "board"])
def test_a_hidden_runs_old_address_gives_nothing_away(renamed, client, admin_client, hidden_by):
    if hidden_by == "withdrawal":
        runs.withdraw(renamed, "Doubtful.")
    else:
        site.board("private", [GRON], public=False)
        runs.move(renamed, Board.objects.get(pk="private"), renamed.configuration)
    for name in RUN_ROUTES + COMPARISON_ROUTES:
        response = client.get(address(name, run="old"))
        assert response.status_code == 404, name
        assert "has the id" not in response.text
        assert "runs/new" not in response.text
    assert "from old to new" not in client.get("/history/").text
    assert admin_client.get("/runs/old/")["Location"] == "/runs/new/"


def test_scripts_and_commands_may_use_an_old_id(renamed, script, tmp_path):
    response = script.post("/api/v1/runs/old/fetch/")
    assert (response.status_code, response["Location"]) == (308, "/api/v1/runs/new/fetch/")
    site.command("export_results", "old", "--output", tmp_path / "export")


def test_importing_under_an_old_id_finds_the_run(renamed, folder):
    assert site.imported(folder, id="old").keeps_published_revision
    files.run_folder(folder, {GRON: files.records(failing=5)})
    with pytest.raises(LeaderboardError, match="new already has other results"):
        site.imported(folder)
    assert site.imported(folder, replace=True).run.id == "new"
    assert not Run.objects.filter(pk="old").exists()


def test_setup_does_not_bring_back_a_published_row():
    renamed = change_run_id(Run.objects.get(pk=RUN), "new", "It is shorter.")
    set_up(sample=False)
    assert (Run.objects.count(), renamed.revisions.count()) == (30, 1)
    runs.delete_run(renamed)
    set_up(sample=False)
    assert Run.objects.count() == 29


def test_a_run_may_take_its_old_id_again(renamed, client):
    change_run_id(renamed, "old", "It was right.")
    assert client.get("/runs/old/").status_code == 200
    assert client.get("/runs/new/")["Location"] == "/runs/old/"


@pytest.mark.parametrize(
    ("new_id", "reason", "message"),
    [
        ("new", "Why not.", "taken by another run"),
        ("old", "Why not.", "an old id of the run new"),
        ("deleted", "Why not.", "a run that was deleted"),
        (RUN, "Why not.", "already has the id"),
        ("a/b", "Why not.", "is not usable"),
        ("", "Why not.", "is not usable"),
        ("free", " ", "Give a reason"),
    ],
)
def test_a_bad_change_is_refused(renamed, tmp_path, new_id, reason, message):
    runs.delete_run(site.imported(files.run_folder(tmp_path / "deleted", score={GRON: 0.5})).run)
    with pytest.raises(LeaderboardError, match=message):
        change_run_id(Run.objects.get(pk=RUN), new_id, reason)


def test_staff_change_an_id_on_the_correction_page(renamed, admin_client):
    def change_id(new_id):
        form = {"action": "change-id", "target": new_id, "reason": "It is <b>clearer</b>."}
        return admin_client.post("/manage/runs/new/", form, follow=True)

    assert f"The id {RUN} is taken by another run." in change_id(RUN).text
    response = change_id("newest")
    assert response.redirect_chain[-1][0] == "/manage/runs/newest/"
    assert "The run's id is now newest." in site.text_of(response.text)
    assert "It is &lt;b&gt;clearer" in admin_client.get("/history/").text

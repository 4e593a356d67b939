import csv
import hashlib
import io

import jsonschema
import pytest
from django.core.management import CommandError
from django.utils.html import escape

from leaderboard.actions import boards, runs
from leaderboard.actions.run_ids import change_run_id
from leaderboard.actions.snapshots import freeze
from leaderboard.actions.strikes import strike
from leaderboard.importing.simulation import simulate
from leaderboard.models import Board, Configuration, Run, Snapshot
from tests.support import files, site
from tests.support.real import GRON, SEQTK
from tests.support.routes import with_nulls

pytestmark = pytest.mark.django_db

EXTENSIONS = ("json", "csv", "md", "tex", "bib")


@pytest.fixture
def add_run(tmp_path):
    """Publishes a run on the board `small`, which has one task."""
    site.board("small", [GRON])

    def add(name, failing=0, board="small", configuration="", **system):
        about = files.manifest(name, **{"model": name.title(), **system})
        folder = files.run_folder(tmp_path / name, {GRON: files.records(failing=failing)}, about)
        site.imported(folder, board=board, configuration=configuration)
        return Run.objects.get(pk=name)

    return add


def api(client, name="v1", **query):
    return client.get(f"/api/v1/snapshots/{name}/", query).json()


def download(client, extension, name="v1"):
    return client.get(f"/snapshots/{name}/snapshot.{extension}")


def downloaded_hash(client):
    return hashlib.sha256(download(client, "json").content).hexdigest()


def all_forms(client):
    """Returns the response at every address that shows the snapshot v1."""
    paths = ["/snapshots/v1/", "/api/v1/snapshots/v1/"]
    paths += [f"/snapshots/v1/snapshot.{extension}" for extension in EXTENSIONS]
    return {path: client.get(path) for path in paths}


def all_texts(client):
    responses = all_forms(client)
    assert {response.status_code for response in responses.values()} == {200}
    return {path: response.text for path, response in responses.items()}


def test_a_snapshot_has_the_standings_and_the_hash_of_its_file(client, add_run):
    add_run("alpha")
    add_run("beta", failing=3)
    Configuration.objects.filter(pk="beta").update(time_limit_hours=48)
    site.clear_caches()
    output = site.command("snapshot", "v1", "--board=small")

    snapshot = api(client)
    assert snapshot["sha256"] == snapshot["download_sha256"] == downloaded_hash(client)
    assert snapshot["sha256"] in output
    live_rows = client.get("/api/v1/boards/small/standings/").json()["results"]
    for frozen_row, live_row in zip(snapshot["results"], live_rows, strict=True):
        del live_row["simulated"]
        # A snapshot can hold no draft, so its rows lack that field.
        assert live_row.pop("draft") is False
        assert {name: frozen_row[name] for name in live_row} == live_row
    [estimates, _] = client.get("/api/v1/boards/small/uncertainty/").json()["results"]
    intervals = snapshot["results"][0]["intervals"]
    assert intervals["resolved"] == {"low": estimates["resolved"]["low"], "high": 100}
    assert intervals["pass_rate"] is None

    for path, text in all_texts(client).items():
        assert "48-hour limit" in text or path.endswith(".bib"), path
        assert snapshot["sha256"] in text or path.endswith(".json"), path
    for path in ("/snapshots/", "/history/", "/feed.atom"):
        assert "/snapshots/v1/" in client.get(path).text, path
    assert client.get("/api/v1/history/").json()["results"][0]["snapshot"] == "v1"
    assert download(client, "pdf").status_code == 404


def test_no_later_change_alters_it(client, add_run):
    run = add_run("alpha", failing=1, board="official")
    freeze("v1", "small")
    before = {extension: download(client, extension).content for extension in EXTENSIONS}

    strike({GRON: files.counted()[:1]}, "Unfair.")
    add_run("beta", board="official")
    Configuration.objects.filter(pk="alpha").update(model="Renamed")
    change_run_id(run, "other-id", "Clearer.")
    boards.delete_board(Board.objects.get(pk="small"))

    assert {extension: download(client, extension).content for extension in EXTENSIONS} == before
    page = client.get("/snapshots/v1/").text
    assert "/runs/other-id/" in page
    assert "has since been deleted" in page
    assert client.get("/snapshots/v1/?until=today").status_code == 400


@pytest.mark.parametrize("fate", ["withdrawn", "renamed and withdrawn", "deleted", "moved to a staff board"])
def test_a_run_that_leaves_keeps_its_place_unnamed(client, add_run, fate):
    run = add_run("secret", provider="Secret Lab", agent="secret-loop", effort="secretive")
    add_run("beta", failing=3)
    sha256 = freeze("v1", "small").sha256
    if fate == "renamed and withdrawn":
        run = change_run_id(run, "secret-2", "Clearer.")
    if fate == "deleted":
        runs.delete_run(run)
    elif fate == "moved to a staff board":
        runs.move(run, site.board("private", [GRON], public=False), run.configuration)
    else:
        runs.withdraw(run, "Doubtful.")

    for path, text in all_texts(client).items():
        assert "secret" not in text.lower(), path
        assert "unnamed" in text or path.endswith(".bib"), path
    assert "secret" not in client.get("/snapshots/v1/?until=today").text.lower()
    snapshot = api(client)
    rows = [(row["rank"], row["model"], row["resolved"]) for row in snapshot["results"]]
    assert rows == [(1, None, 100), (2, "Beta", 0)]
    assert snapshot["sha256"] == sha256 != snapshot["download_sha256"] == downloaded_hash(client)


def test_reinstating_brings_back_the_name_and_the_hash(client, add_run):
    run = add_run("alpha")
    freeze("v1", "small")
    before = all_texts(client)
    runs.withdraw(run, "Doubtful.")
    assert all_texts(client) != before
    runs.reinstate(run, "Cleared.")
    assert all_texts(client) == before


def test_a_mean_keeps_its_model_until_all_of_its_runs_are_withdrawn(client, add_run):
    first = add_run("secret", model="Shared")
    second = add_run("second", failing=3, configuration="secret", model="Shared")
    freeze("v1", "small")

    runs.withdraw(first, "Doubtful.")
    [row] = api(client)["results"]
    assert (row["model"], row["runs"], row["unnamed_runs"], row["resolved"]) == ("Shared", ["second"], 1, 50)
    assert "secret" not in download(client, "json").text + download(client, "csv").text
    assert "mean of 2 runs 1 withdrawn since" in site.text_of(client.get("/snapshots/v1/").text)

    runs.withdraw(second, "Doubtful.")
    assert not any("Shared" in text for text in all_texts(client).values())


def test_what_changed_since_another_and_up_to_today(client, add_run):
    add_run("top")
    add_run("steady", failing=4)
    leaving = add_run("secret", failing=9)
    freeze("v1", "small")
    add_run("newcomer", failing=2)
    runs.withdraw(leaving, "Doubtful.")
    change_run_id(Run.objects.get(pk="top"), "top-2", "Clearer.")
    freeze("v2", "small")

    answer = api(client, "v2", since="v1")
    changes = answer["changes"]
    assert changes["unchanged"] == 1
    assert [
        (change["kind"], (change["after"] or change["before"])["model"], change["fields"])
        for change in changes["results"]
    ] == [("added", "Newcomer", []), ("removed", None, []), ("changed", "Steady", ["rank"])]
    assert api(client, "v1", until="today")["changes"] == changes | {"until": None}
    assert api(client, "v2")["changes"] is None
    page = site.text_of(client.get("/snapshots/v2/?since=v1").text)
    assert "Steady 2 → 3" in page
    assert "Withdrawn run no longer ranked" in page

    schema = with_nulls(client.get("/api/schema/", {"format": "json"}).json())
    for route, body in (("", client.get("/api/v1/snapshots/").json()), ("{name}/", answer)):
        content = schema["paths"][f"/api/v1/snapshots/{route}"]["get"]["responses"]["200"]["content"]
        jsonschema.validate(
            body, content["application/json"]["schema"] | {"components": schema["components"]}
        )


def test_changes_do_not_pair_an_unnamed_row_with_a_named_one(client, add_run):
    first = add_run("first", model="Shared")
    freeze("v1", "small")
    runs.withdraw(first, "Doubtful.")
    add_run("second", failing=1, configuration="first", model="Shared")
    kinds = [change["kind"] for change in api(client, until="today")["changes"]["results"]]
    assert kinds == ["added", "removed"]


def test_changes_need_a_snapshot_of_the_same_board(client, add_run):
    add_run("alpha", board="official")
    freeze("v1", "small")
    freeze("whole")
    assert "of the board official" in api(client, since="whole")["errors"]["since"][0]
    for query, status in (("since=none", 404), ("since=%00", 400), ("since=v1&until=today", 400)):
        for prefix in ("", "/api/v1"):
            assert client.get(f"{prefix}/snapshots/v1/?{query}").status_code == status, query


def test_a_new_board_with_a_deleted_ones_slug_is_another_board(client, add_run):
    add_run("alpha", board="official")
    freeze("old", "small")
    freeze("last", "small")
    boards.delete_board(Board.objects.get(pk="small"))
    site.board("small", [GRON, SEQTK])
    freeze("v1", "small")
    assert "two different boards" in api(client, since="old")["errors"]["since"][0]
    assert "?since=" not in client.get("/snapshots/v1/").text
    assert "?since=old" in client.get("/snapshots/last/").text
    assert api(client, "last", since="old")["changes"]["unchanged"] == 1


@pytest.mark.parametrize("fate", ["always hidden", "hidden later", "hidden and deleted"])
def test_a_snapshot_of_a_staff_board_is_for_staff(client, admin_client, add_run, fate):
    add_run("alpha", board="official")
    freeze("open", "small")
    board = site.board("private", [GRON], public=fate != "always hidden")
    freeze("v1", "private")
    board.public = False
    boards.save_board(board)
    if fate == "hidden and deleted":
        boards.delete_board(board)

    assert {response.status_code for response in all_forms(client).values()} == {404}
    assert client.get("/snapshots/open/?since=v1").status_code == 404
    for path in ("/snapshots/", "/api/v1/snapshots/", "/history/", "/api/v1/history/", "/feed.atom"):
        assert "private" not in client.get(path).text, path
    assert "Staff only." in all_texts(admin_client)["/snapshots/v1/"]
    assert api(admin_client)["results"][0]["model"] == "Alpha"


def test_a_simulated_snapshot_is_labelled_and_outlives_its_board(client):
    board = site.board("invented", [GRON, SEQTK], simulated=True)
    simulate(1, slug="invented")
    sha256 = freeze("v1", "invented").sha256
    boards.delete_board(board)

    assert downloaded_hash(client) == sha256
    assert api(client)["simulated"] is True
    assert next(csv.DictReader(io.StringIO(download(client, "csv").text)))["simulated"] == "true"
    for path in ("/snapshots/v1/", "/history/", "/feed.atom", "/snapshots/v1/snapshot.md"):
        assert "Simulated data." in client.get(path).text, path
    for path in ("/snapshots/", "/snapshots/v1/snapshot.tex", "/snapshots/v1/snapshot.bib"):
        assert "simulated" in client.get(path).text, path


def test_names_stay_text(client, add_run):
    hostile = "=<script>alert(1)</script>"
    add_run("alpha", model=hostile)
    Board.objects.filter(pk="small").update(name="R&D } 100% \\input")
    freeze("v_1", "small")
    page = client.get("/snapshots/v_1/").text
    assert hostile not in page
    assert escape(hostile) in page
    assert f"'{hostile}" in download(client, "csv", "v_1").text
    title = r"title = {{R\&D ) 100\% \textbackslash{}input, snapshot v\_1}},"
    assert title in download(client, "bib", "v_1").text


def test_what_cannot_be_frozen_is_refused(add_run):
    with pytest.raises(CommandError, match="has no runs"):
        site.command("snapshot", "v1", "--board=small")
    add_run("alpha")
    freeze("v1", "small")
    for name, board, message in (
        ("V1", "small", "already a snapshot v1"),
        ("a/b", "small", "is not usable"),
        ("v2", "smal", "Did you mean small"),
    ):
        with pytest.raises(CommandError, match=message):
            site.command("snapshot", name, f"--board={board}")
    assert Snapshot.objects.count() == 1


def test_staff_freeze_a_board_with_a_form(admin_client, add_run):
    values = {"name": "v1", "board": "small"}
    assert "has no runs" in admin_client.post("/manage/snapshots/", values).text
    add_run("alpha")
    assert admin_client.post("/manage/snapshots/", values)["Location"] == "/snapshots/v1/"
    assert "already a snapshot v1" in admin_client.post("/manage/snapshots/", values).text

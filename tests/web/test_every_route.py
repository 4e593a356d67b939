import jsonschema
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import escape

from leaderboard.actions import runs
from leaderboard.actions.strikes import strike
from leaderboard.importing.simulation import simulate
from leaderboard.models import Run
from tests.support import files, site
from tests.support.real import GRON, SEQTK
from tests.support.routes import GENERAL, READS, TRAJECTORIES, address, with_nulls

pytestmark = pytest.mark.django_db


def add_run(tmp_path, name="run", about=None, **options):
    evals = {GRON: files.records(failing=len(name))[1:]}
    return site.imported(
        files.add_trajectory(files.run_folder(tmp_path / name, evals, about, cost={GRON: 1})), **options
    )


def test_queries_do_not_grow_with_the_runs(client, tmp_path, monkeypatch):
    # Only a board with many runs is read from its packed scores, which takes other queries.
    monkeypatch.setattr("leaderboard.queries.task_values._MIN_RUNS_TO_UNPACK", 1)

    def counts():
        found = {}
        for name in (*READS, *GENERAL):
            for board in ("small",) if name.endswith(("health", "lens")) else ("official", "small"):
                site.clear_caches()
                with CaptureQueriesContext(connection) as queries:
                    assert client.get(address(name, board=board)).status_code == 200, name
                found[name, board] = len(queries)
        return found

    site.board("small", [GRON])
    strike({GRON: files.counted()[-1:]}, "Unfair.")
    add_run(tmp_path)
    add_run(tmp_path, "second", configuration="run")
    add_run(tmp_path, "x")
    few = counts()
    for number in range(12):
        add_run(tmp_path, f"more-{number}", configuration="run" if number % 3 else "")
    assert counts() == few


def test_simulated_data_is_labelled_on_every_page_and_route(client):
    site.board("invented", [GRON, SEQTK], simulated=True)
    [run] = simulate(1, slug="invented")
    for name in READS.keys() - TRAJECTORIES:
        response = client.get(address(name, run, "invented"))
        if response["Content-Type"] == "application/json":
            assert response.json()["simulated"] is True, name
        else:
            label = {
                "board-csv": "partial,simulated",
                "board-results-csv": ",true,",
                "run-tests-csv": ",true\r\n",
                "run-zip": "simulated: true",
                "badge": ", simulated",
            }.get(name, "Simulated data.")
            assert label in site.content_of(response), name
    assert "simulated" in site.command("standings", "--board=invented")


@pytest.mark.parametrize("hidden", ["draft", "withdrawn", "staff board"])
def test_what_is_not_public_shows_nowhere(client, tmp_path, hidden):
    def everything():
        responses = {name: client.get(address(name, "secret")) for name in (*READS, *GENERAL)}
        return {
            name: (response.status_code, site.content_of(response)) for name, response in responses.items()
        }

    site.board("private", [GRON], public=False)
    before = everything()
    if hidden == "draft":
        assert (
            site.uploaded(files.packed(files.run_folder(tmp_path / "secret", {GRON: files.records()}))).state
            == "ready"
        )
    else:
        add_run(tmp_path, "secret", board="private" if hidden == "staff board" else "")
    if hidden == "withdrawn":
        runs.withdraw(Run.objects.get(pk="secret"), "Doubtful.")
    changed = {name: text for name, (code, text) in everything().items() if (code, text) != before[name]}
    # A withdrawal is listed, without the run's name.
    assert set(changed) - {"board-json"} == (
        {"history", "api:history", "feed"} if hidden == "withdrawn" else set()
    )
    assert not any("secret" in text for text in changed.values())
    about_it = [name for name, parts in READS.items() if "run" in parts or "configuration" in parts]
    assert {before[name][0] for name in about_it} == {404}
    # The comparisons name the run in their query string. Every other route must really have answered.
    other_routes = [name for name in before if name not in about_it and "compare" not in name]
    assert [name for name in other_routes if before[name][0] != 200] == []


def test_staff_see_a_withdrawn_run_but_the_same_ranking(admin_client, client, tmp_path):
    add_run(tmp_path)
    runs.withdraw(Run.objects.get(pk="run"), "Doubtful.")
    assert "Withdrawn." in admin_client.get("/runs/run/").text
    public_standings = client.get(address("api:standings"))
    assert public_standings.status_code == 200
    assert admin_client.get(address("api:standings")).json() == public_standings.json()


def test_the_contact_is_never_public_and_names_stay_text(client, tmp_path):
    hostile = "<script>alert(1)</script>"
    add_run(tmp_path, about=files.manifest(model=hostile, submitter=hostile, provider=hostile, agent=hostile))
    site.board("small", [GRON])
    for name in READS:
        response = client.get(address(name, board="small"))
        assert response.status_code == 200, name
        content = site.content_of(response)
        assert "private@example.org" not in content, name
        if response["Content-Type"].startswith(("text/html", "image/svg+xml")):
            assert hostile not in content, name
    assert escape(hostile) in client.get(address("run")).text


def test_every_answer_matches_the_schema(client, tmp_path):
    add_run(tmp_path)
    schema = with_nulls(client.get("/api/schema/", {"format": "json"}).json())
    for name in (name for name in (*READS, "api:boards", "api:history") if "api" in name):
        response = client.get(address(name))
        path = "/" + response.resolver_match.route.replace("<str:", "{").replace(">", "}")
        expected = schema["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        jsonschema.validate(response.json(), expected | {"components": schema["components"]})

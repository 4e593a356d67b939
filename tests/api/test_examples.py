"""Each GET in the API's docs works from its examples."""

import pytest

from leaderboard.actions import runs
from leaderboard.actions.snapshots import freeze
from leaderboard.actions.solutions import open_solutions
from leaderboard.actions.strikes import strike
from leaderboard.api.examples import STAND_IN_NOTE
from leaderboard.importing.simulation import simulate
from leaderboard.models import Run
from tests.support import files, site
from tests.support.real import GRON, SEQTK
from tests.support.solution_archives import add_solution

pytestmark = pytest.mark.django_db


def execute_examples(client):
    """Returns, for each GET's path, its answer's status and whether the docs call an example a stand-in."""
    outcomes = {}
    for path, operations in client.get("/api/schema/", {"format": "json"}).json()["paths"].items():
        if "get" not in operations:
            continue
        required = [item for item in operations["get"].get("parameters", ()) if item.get("required")]
        in_path = {item["name"]: item["example"] for item in required if item["in"] == "path"}
        in_query = {item["name"]: item["example"] for item in required if item["in"] == "query"}
        has_stand_in = any(STAND_IN_NOTE in item.get("description", "") for item in required)
        outcomes[path] = (client.get(path.format(**in_path), in_query).status_code, has_stand_in)
    return outcomes


def test_the_examples_work_on_a_new_site(admin_client):
    site.board("invented", [GRON, SEQTK], simulated=True)
    simulate(2, slug="invented")
    outcomes = execute_examples(admin_client)
    failing = {
        path: status
        for path, (status, has_stand_in) in outcomes.items()
        if status != 200 and not has_stand_in
    }
    # No run here has a trajectory or a solution, and nobody has asked to fetch a run's details.
    assert failing == {
        "/api/v1/runs/{run_id}/results/{task_id}/trajectory/": 404,
        "/api/v1/runs/{run_id}/results/{task_id}/solution/": 404,
        "/api/v1/runs/{run_id}/fetch/": 404,
    }
    # A new site has none of these things, and a new kind of parameter needs an example of its own.
    with_stand_ins = {path.split("/")[3] for path, (_, has_stand_in) in outcomes.items() if has_stand_in}
    assert with_stand_ins <= {
        "uploads",
        "drafts",
        "feedback",
        "evaluations",
        "challenges",
        "history",
        "snapshots",
    }


def test_the_examples_follow_what_the_site_has(client, tmp_path):
    folder = files.add_trajectory(files.run_folder(tmp_path / "traced", {GRON: files.records()}))
    site.imported(add_solution(folder, {"main.py": "print(1)"}))
    open_solutions(Run.objects.get(pk="traced"), "Agreed.")
    site.imported(files.scored_folder(tmp_path / "rival", 0.5))
    strike({GRON: files.counted()[-1:]}, "Unfair.")
    freeze("september")
    outcomes = execute_examples(client)
    # 401 is the answer of a route for staff.
    assert {status for status, has_stand_in in outcomes.values() if not has_stand_in} == {200, 401}
    assert outcomes["/api/v1/history/{event_id}/tests/"] == (200, False)
    assert outcomes["/api/v1/snapshots/{name}/"] == (200, False)

    runs.withdraw(Run.objects.get(pk="traced"), "Doubtful.")
    assert "traced" not in client.get("/api/schema/").text

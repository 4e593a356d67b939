import csv
import io
import json

import pytest

from leaderboard.queries.listings import RowListing
from tests.support import files, site

ROUTE = "boards/official/standings/"


def test_a_row_has_the_promised_fields(api):
    standings = api(ROUTE)
    assert (standings["board"], len(standings["results"]), standings["partial"]) == ("official", 30, [])
    best = "20261005_mini-v2.4.5_opus-5.5-xhigh"
    promised = {
        "rank": 1,
        "configuration": best,
        "model": "Claude Opus 5.5",
        "provider": "Anthropic",
        "agent": "mini-SWE-agent",
        "effort": "xhigh",
        "runs": [best],
        "resolved": 18.5,
        "almost": 70.5,
        "pass_rate": 87.7,
        "tasks_attempted": None,
        "cost_per_task": 36.36,
        "calls_per_task": None,
        "evidence": "headline",
        "home_board": "official",
        "simulated": False,
        "flags": [],
    }
    assert {key: standings["results"][0][key] for key in promised} == promised


@pytest.mark.parametrize("column", RowListing.columns)
@pytest.mark.parametrize("sign", ["", "-"])
def test_every_column_sorts_both_ways_with_unknown_last_and_ranks_kept(api, tmp_path, column, sign):
    site.imported(files.scored_folder(tmp_path / "run", 0.5))
    official = {row["configuration"]: row["rank"] for row in api(ROUTE)["results"]}
    rows = api(ROUTE, ordering=sign + column)["results"]
    assert {row["configuration"]: row["rank"] for row in rows} == official
    values = [row[column] for row in rows]
    known = [value for value in values if value is not None]
    scale = ["high", "xhigh", "max", "headline", "task_scores"]
    key = (
        scale.index
        if column in ("effort", "evidence")
        else lambda v: v.casefold() if isinstance(v, str) else v
    )
    assert values == sorted(known, key=key, reverse=bool(sign)) + [None] * (len(values) - len(known))


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ({"provider": "google"}, 5),
        ({"provider": "Google", "search": "FLASH 3.6"}, 1),
        ({"agent": "mini-swe-agent"}, 30),
        ({"agent": "other"}, 0),
        ({"open_weights": "true"}, 1),
        ({"evidence": "tests,consistent"}, 0),
        ({"evidence": ["tests", "headline"]}, 30),
        ({"provider": "", "evidence": "", "ordering": ""}, 30),
        ({"search": "%"}, 0),
        ({"search": "GPT-5.5"}, 3),
        ({"search": "gpt 5.6"}, 2),
        ({"search": "GPT 5 mini"}, 1),
        ({"search": "Opus 4.5"}, 0),
        ({"search": "opus xhigh"}, 4),
        ({"search": "mini", "provider": "Google"}, 0),
        ({"search": "20260507_mini-v2.2.6_gpt-5-5"}, 1),
        ({"provider": ["Google", "Meta"]}, 11),
    ],
)
def test_filters(api, query, count):
    assert len(api(ROUTE, **query)["results"]) == count
    assert api("runs/", **query)["count"] == api("configurations/", **query)["count"] == count


@pytest.mark.parametrize("name", ["ordering", "evidence", "open_weights", "strikes"])
def test_a_value_that_does_not_exist_is_refused_with_those_that_do(api, name):
    assert api(ROUTE, 400, **{name: "nonsense"})["errors"][name][0].startswith("Use one of: ")


def test_the_command_prints_the_same_documents(api, page):
    assert json.loads(site.command("standings", "--format=json")) == api(ROUTE)
    assert site.command("standings", "--format=csv") == page("/boards/official/standings.csv")
    assert " ".join(site.command("standings").splitlines()[3].split()).startswith("1 Claude Opus 5.5 (xhigh)")


def test_the_csv_is_the_current_view(api, page):
    query = {"provider": "Meta", "ordering": "-cost_per_task"}
    rows = list(csv.DictReader(io.StringIO(page("/boards/official/standings.csv", **query))))
    assert [row["configuration"] for row in rows] == [
        row["configuration"] for row in api(ROUTE, **query)["results"]
    ]
    assert (len(rows), rows[-1]["cost_per_task"]) == (6, "")

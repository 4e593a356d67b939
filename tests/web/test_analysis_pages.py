"""The analyses' pages draw what was asked for, and their lists and counts open whole."""

import json
import re
from html import unescape
from urllib.parse import parse_qsl, urlsplit

import pytest

from leaderboard.actions.runs import disqualify
from leaderboard.actions.strikes import strike
from leaderboard.models import Run, Task
from tests.queries.analysis.test_lenses_and_health import lens_form
from tests.support import files, site
from tests.support.real import GRON, RUN, SEQTK

pytestmark = pytest.mark.django_db


def figure_of(html):
    """Returns the page's chart, or None if it has none."""
    script = re.search(r'<script id="figure"[^>]*>(.*?)</script>', html)
    return json.loads(script[1]) if script else None


def curve_names(html):
    return [trace["name"] for trace in figure_of(html)["data"]]


def add_scored_run(tmp_path, run_id, model, **scores):
    folder = files.run_folder(tmp_path / run_id, about=files.manifest(run_id, model), **scores)
    site.imported(folder, configuration=model.lower())


def test_a_comparison_counts_the_tasks_that_each_side_did_not_attempt(tmp_path, page):
    site.board("pair", [GRON, SEQTK])
    add_scored_run(tmp_path, "whole", "Whole", score={GRON: 0.5, SEQTK: 0.5})
    add_scored_run(tmp_path, "zero", "Zero", score={GRON: 0.25, SEQTK: 0.0})
    add_scored_run(tmp_path, "half", "Half", score={GRON: 0.75})

    html = page("/compare/", a="half", b="whole", board="pair")
    assert "The first has 1 such task, and the second has 0." in html
    assert "A dash is a task" not in page("/compare/", a="zero", b="whole", board="pair")


def test_every_ticked_row_gets_its_curve_or_a_reason(tmp_path, page, monkeypatch):
    site.board("pair", [GRON, SEQTK])
    add_scored_run(tmp_path, "first", "Twice", score={GRON: 0.5, SEQTK: 0.5})
    add_scored_run(tmp_path, "second", "Twice", score={GRON: 0.25, SEQTK: 0.5})
    add_scored_run(tmp_path, "half", "Half", score={GRON: 0.75})
    address = "/boards/pair/distribution/"

    html = page(address, run="half")
    [trace] = figure_of(html)["data"]
    assert trace["name"].endswith("(partial)")
    assert (trace["y"][75], trace["y"][76]) == (50, 0)
    assert re.findall(r'name="run" value="([^"]*)"[^>]* checked', html) == ["half"]

    for value in (site.row("first", "pair").id_in_urls, "second"):
        assert curve_names(page(address, run=value)) == ["Twice (mean of 2)"]

    html = page(address, run=[RUN, "nobody"])
    assert figure_of(html) is None
    assert re.search(r"There is no curve for [^,]+, because only totals are known", site.text_of(html))
    assert "1 ticked run is not on this board" in html

    monkeypatch.setattr("leaderboard.queries.analysis.plotted_curves.MAX_CURVES", 1)
    assert "lacks the lowest 1 ticked row" in page(address, run=["half", "first"])


@pytest.mark.parametrize(
    ("release_date", "axis_range"),
    [("2026-03-15", ["2026-03-01", "2026-03-29"]), ("9999-12-31", ["9999-12-17", "9999-12-31"])],
)
def test_one_release_date_gets_an_axis_of_days(tmp_path, page, release_date, axis_range):
    site.imported(files.scored_folder(tmp_path / "run", 0.5, files.manifest(release_date=release_date)))
    html = page("/boards/official/breakdowns/")
    assert figure_of(html)["layout"]["xaxis"]["range"] == axis_range
    assert "30 rows are left out of the chart, because the model’s release date is not stated" in html


def test_each_modules_count_opens_that_many_tests(tmp_path, page, api):
    site.board("one", [GRON])
    site.imported(files.run_folder(tmp_path / "honest", {GRON: files.records(failing=30)}))
    site.imported(files.run_folder(tmp_path / "cheat", {GRON: files.records()}))
    disqualify(Run.objects.get(pk="cheat"), GRON, "It cheated.")

    links = re.findall(r'href="([^"]*never_passed[^"]*)"[^>]*>(\d+) tests?<', page("/boards/one/health/"))
    assert sum(int(count) for _, count in links) == 30
    for address, count in links:
        query = dict(parse_qsl(urlsplit(unescape(address)).query))
        assert f"1 to {count} of {count}<" in page(f"/tasks/{GRON}/", **query)
        assert api(f"tasks/{GRON}/tests/", **query)["count"] == int(count)


def test_a_cut_list_says_so_and_can_be_searched_or_opened(tmp_path, page, api, monkeypatch):
    monkeypatch.setattr("leaderboard.web.analysis.boards._ITEMS_SHOWN_AT_FIRST", 1)
    monkeypatch.setattr("leaderboard.api.analysis._MAX_MODULES_LISTED", 1)
    site.imported(
        files.run_folder(tmp_path / "run", {GRON: files.records(9), SEQTK: files.records(9, SEQTK)})
    )
    route = "boards/official/health/"
    cut = api(route)
    count = cut["module_count"]
    assert len(cut["modules"]) == 1 < count == len(api(route, whole="modules")["modules"])
    assert f"These are the first 1 of {count}" in page(f"/{route}")
    assert page(f"/{route}", whole="modules").count("never_passed=true") == count
    for task in (GRON, SEQTK):
        assert api(route, search=task)["modules"][0]["task"] == task
        assert f'href="/tasks/{task}/?board' in page(f"/{route}", search=task)
    assert "No finding matches" in page(f"/{route}", search="no such thing")


def test_a_bare_score_can_be_close_to_a_first_solve(tmp_path, api, page):
    add_scored_run(tmp_path, "run", "Model", score={GRON: 0.991, SEQTK: 0.9})
    [miss] = api("boards/official/health/")["near_misses"]
    assert (miss["task"], miss["tests"], miss["fewest_short"], miss["most_short"]) == (GRON, [], 2, 2)
    assert "has 99.1% of 224 tests, so it is 2 tests short" in page(f"/tasks/{GRON}/")

    # The struck test may or may not be one of the two, so the count is no longer known.
    strike({GRON: files.counted()[:1]}, "It is flaky.")
    assert api("boards/official/health/")["near_misses"] == []


def test_a_lens_shows_each_task_before_and_after(tmp_path, admin_client, page):
    site.board("one", [GRON])
    site.imported(files.run_folder(tmp_path / "run", {GRON: files.records(failing=1)}))
    admin_client.post("/admin/leaderboard/lens/add/", lens_form((GRON, files.counted()[0], 0)))
    html = page("/boards/one/lenses/mine/")
    assert "99.6% 223 / 224 100.0% 223 / 223 +0.4" in site.text_of(html)
    [slug] = re.findall(r'href="\?configuration=([^"#]*)#changes"[^>]*>1 result<', html)
    assert "1 to 1 of 1<" in page("/boards/one/lenses/mine/", configuration=slug)
    assert "This lens changes no result" in page("/boards/one/lenses/listed/")


def test_saving_a_pattern_that_matches_nothing_warns(admin_client):
    gron_test = files.counted()[0]
    rules = ((GRON, gron_test, 0), (SEQTK, gron_test, 0), ("", "test_", 2), ("", "no such test", 0))
    response = admin_client.post("/admin/leaderboard/lens/add/", lens_form(*rules), follow=True)
    warnings = [str(message) for message in response.context["messages"] if message.level_tag == "warning"]
    assert warnings == [
        f"The pattern “{gron_test}” matches no test that counts on {SEQTK}, so its rule changes nothing.",
        "The pattern “no such test” matches no test that counts on any task, so its rule changes nothing.",
    ]


def test_a_long_list_of_differing_tests_opens_whole(tmp_path, page):
    task = Task.objects.filter(counted_count__gt=500).earliest("counted_count")
    for run_id, failing in (("all", 0), ("none", task.counted_count)):
        site.imported(files.run_folder(tmp_path / run_id, {task.id: files.records(failing, task.id)}))
    query = {"a": "all", "b": "none", "task": task.id}
    cut = page("/compare/", **query)
    assert (cut.count("/test/?"), f"List all {task.counted_count}" in cut) == (500, True)
    assert page("/compare/", **query, tests="all").count("/test/?") == task.counted_count

"""The ranking's columns, bars and tabs, and the menu of boards."""

import pytest
from bs4 import BeautifulSoup

from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db


def texts(html, selector):
    return [site.text_of(str(element)) for element in BeautifulSoup(html, "html.parser").select(selector)]


def columns(html):
    return texts(html, ".ranking thead a.sort")


def test_the_effort_goes_with_the_name_and_still_sorts(page):
    assert texts(page("/"), ".ranking tbody .name a")[0] == "Claude Opus 5.5 (xhigh)"
    assert "(max)" in texts(page("/", ordering="-effort"), ".ranking tbody .name")[0]


def test_whiskers_are_the_intervals_that_the_api_gives(page, client):
    best = client.get("/api/v1/boards/official/uncertainty/").json()["results"][0]["resolved"]
    resolved, _, pass_rate = BeautifulSoup(page("/"), "html.parser").select(".ranking tbody .score i")[:3]
    assert resolved["style"] == f"--value:18.5%;--low:{best['low']:.1f}%;--high:{best['high']:.1f}%"
    assert resolved["title"] == "95% interval: 13.7% to 24.5%"
    # A headline row's pass rate cannot be resampled.
    assert pass_rate.attrs == {"style": "--value:87.7%"}


def test_a_column_that_is_the_same_in_every_row_becomes_a_phrase(page, tmp_path):
    html = page("/")
    assert columns(html) == ["Rank", "Provider", "Resolved", "Almost", "Pass rate", "Cost", "Calls"]
    assert texts(html, ".shared-facts") == [
        "In every row, the agent is mini-SWE-agent; the number of tasks attempted is unknown; "
        "the level of evidence is “Headline”."
    ]
    assert "Agent" in columns(page("/", ordering="agent"))
    assert "Provider" in columns(page("/", provider="Meta"))

    headline = {"resolved": 0, "almost": 1, "source": "A paper", "date": "2026-01-01"}
    folder = files.run_folder(tmp_path / "run", about=files.manifest(agent="another agent"))
    files.write(folder / "headline.json", headline)
    site.imported(folder)
    assert "Agent" in columns(page("/"))


def test_a_filter_says_how_many_rows_it_leaves(page):
    assert texts(page("/", provider="Meta"), ".filtered") == [
        "6 of 30 rows match the search and filters. Show all"
    ]


def test_a_smaller_board_names_the_rows_that_it_cannot_score(page, client, tmp_path):
    site.board("small", [GRON])
    site.imported(files.scored_folder(tmp_path / "run", 1.0))
    html = page("/boards/small/")
    assert texts(html, ".left-out summary")[0].startswith("30 rows are left out, because only totals")
    assert texts(html, ".ranking .tag") == []
    assert "made on a larger board" in html
    left_out = client.get("/api/v1/boards/small/standings/").json()["left_out"]
    assert [row["reason"] for row in left_out] == ["no_task_scores"] * 30


def test_tabs_offer_only_views_with_something_to_show(page, tmp_path):
    site.board("small", [GRON])
    assert texts(page("/boards/small/"), ".tabs a") == ["Ranking", "Health"]
    assert texts(page("/boards/small/heatmap/"), ".tabs summary") == ["Heatmap"]
    assert texts(page("/"), ".tabs > a") == ["Ranking", "How sure", "Compare", "Your tasks"]

    site.imported(files.scored_folder(tmp_path / "run", 1.0))
    html = page("/")
    assert texts(html, ".tabs > a, .tabs summary") == ["Ranking", "How sure", "Compare", "Your tasks", "More"]
    assert "Heatmap" in texts(html, ".tabs .menu a")


def test_a_simulated_board_leaves_the_public_menu_once_real_tests_are_in(page, admin_client, tmp_path):
    simulated = "sample (simulated)"
    site.board("sample", [GRON], simulated=True)
    site.imported(files.scored_folder(tmp_path / "scores", 1.0))
    assert simulated in texts(page("/"), ".boards a")

    site.imported(files.run_folder(tmp_path / "tests", {GRON: files.records()}))
    assert simulated not in texts(page("/"), ".boards a")
    assert simulated in texts(page("/boards/sample/"), ".boards a")
    assert simulated in texts(admin_client.get("/").content.decode(), ".boards a")


def test_the_chart_names_the_rows_that_it_cannot_place(page):
    html = page("/", metric="pass_rate")
    assert texts(html, ".left-out a")[0] == "Muse Wonder Full"
    assert len(texts(html, ".left-out a")) == 9
    assert "because the pass rate is not known" in texts(html, ".left-out summary")[1]


def test_a_departure_from_the_standard_set_up_follows_its_row_into_the_analyses(page, api):
    first, second, *_ = [row["who"] for row in api("boards/official/uncertainty/")["results"]]
    assert first["departures"] == ["48-hour limit"]
    assert texts(page("/boards/official/uncertainty/"), "tbody .tag") == ["48-hour limit"] * 3
    comparison = page("/compare/", a=first["runs"][0], b=second["runs"][0])
    assert texts(comparison, "tbody .tag") == ["48-hour limit"] * 2


def test_without_task_scores_pages_offer_only_what_totals_can_answer(page, tmp_path):
    assert texts(page("/boards/official/selection/"), ".filters label") == ["Max $ a task"]
    assert "Category" in texts(page("/boards/official/selection/", category="games"), ".filters label")
    assert "Best" not in texts(page("/tasks/"), "thead")[0]
    assert "See the main ranking" in texts(page("/boards/hard/"), ".empty a")

    site.imported(files.scored_folder(tmp_path / "run", 1.0))
    assert "Category" in texts(page("/boards/official/selection/"), ".filters label")
    assert "Best" in texts(page("/tasks/"), "thead")[0]

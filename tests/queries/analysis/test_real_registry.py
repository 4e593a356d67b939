"""Analyses of the real registry, which is synced once for all of these tests."""

import pytest
from django.db import transaction

from leaderboard.importing.registry import sync_registry
from tests.support import site
from tests.support.real import RUN, SONNET

pytestmark = pytest.mark.django_db

GPT_XHIGH, OPUS_XHIGH = "20260508_mini-v2.2.6_gpt-5-5-xhigh", "20260507_mini-v2.2.6_opus-4-7-xhigh"
OPUS_47, OPUS_46 = "20260429_mini-v2.2.6_opus-4-7", "20260430_mini-v2.2.6_opus-4-6"


@pytest.fixture(scope="module")
def registry(data, django_db_setup, django_db_blocker):
    """Syncs inside a transaction that surrounds those of the tests, and is rolled back after the last one."""
    with django_db_blocker.unblock(), transaction.atomic():
        sync_registry(str(data / "registry"))
        yield
        transaction.set_rollback(True)


@pytest.mark.parametrize(
    ("a", "b", "almost", "pass_rate", "verdict"),
    [
        (
            GPT_XHIGH,
            OPUS_XHIGH,
            (20, 2, 0.000121),
            (14.40, 10.7, 18.2),
            "GPT 5.5 (xhigh) is clearly ahead on Almost and",
        ),
        (OPUS_47, OPUS_46, (4, 3, 1), (-0.73, -4.9, 3.5), "No clear difference"),
    ],
)
def test_comparisons(registry, api, a, b, almost, pass_rate, verdict):
    found = api("compare/", a=a, b=b)
    assert tuple(found["almost"].values()) == pytest.approx(almost, abs=5e-7)
    assert found["pass_rate"]["difference"] == pytest.approx(pass_rate[0], abs=0.005)
    assert (found["pass_rate"]["low"], found["pass_rate"]["high"]) == pytest.approx(pass_rate[1:], abs=0.25)
    assert found["verdict"].startswith(verdict)
    assert api("compare/", a=b, b=a)["pass_rate"]["low"] == pytest.approx(-found["pass_rate"]["high"])


def test_luajit_is_among_the_surprises(registry, api, page):
    listed = api("boards/official/health/")["surprises"]
    [found] = [
        each
        for each in listed
        if each["task"] == "luajit__luajit.a553b3d" and each["who"]["runs"] == [OPUS_47]
    ]
    assert (found["score"], found["beaten_by"]["runs"], found["their_score"]) == (0.029, [SONNET], 0.715)
    assert "Claude Sonnet 4.6 has 71.5%" in page("/tasks/luajit__luajit.a553b3d/")


def test_intervals_and_ranges(registry, api):
    rows = api("boards/official/uncertainty/")["results"]
    assert len(rows) == 30
    assert (rows[0]["resolved"]["low"], rows[0]["pass_rate"]["low"], rows[0]["best_rank"]) == (
        pytest.approx(13.73, abs=0.01),
        None,
        None,
    )
    for row in (row for row in rows if row["best_rank"]):
        assert row["best_rank"] <= row["who"]["rank"] <= row["worst_rank"]
        assert row["pass_rate"]["low"] < row["pass_rate"]["value"] < row["pass_rate"]["high"]
    assert sum(row["best_rank"] is not None for row in rows) == 13


def test_the_curve_meets_the_official_figures_and_groups_add_up(registry, api):
    languages = {
        row["who"]["runs"][0]: row["groups"]
        for row in api("boards/official/breakdowns/")["language"]["results"]
    }
    for row in api("boards/official/distribution/")["results"]:
        figures, groups = site.row(row["who"]["runs"][0]).figures, languages[row["who"]["runs"][0]].values()
        assert (row["curve"][0], row["share"], row["curve"][100]) == (100, figures.almost, figures.resolved)
        assert sum(group["tasks"] * group["figures"]["pass_rate"] for group in groups) / 200 == pytest.approx(
            figures.pass_rate
        )


def test_csview_is_one_test_from_a_first_solve(registry, api, page):
    closest = api("boards/official/health/")["near_misses"][0]
    assert (closest["task"], closest["who"]["runs"]) == ("wfxr__csview.8ac4de0", [GPT_XHIGH])
    assert (closest["fewest_short"], closest["most_short"], closest["tests"]) == (1, 1, [])
    assert "has 99.7% of 335 tests, so it is 1 test short" in page("/boards/official/health/")


def test_a_search_of_the_health_page_finds_luajit(registry, page):
    beaten = "Claude Sonnet 4.6 has 71.5%"
    first_screen = site.text_of(page("/boards/official/health/"))
    assert "These are the first 15 of 179" in first_screen
    assert beaten not in first_screen
    assert beaten in site.text_of(page("/boards/official/health/", search="luajit"))


def test_the_analyses_of_hard_name_the_17_rows_without_task_scores(registry, api):
    for name in ("uncertainty", "distribution", "heatmap", "breakdowns", "health"):
        assert [row["reason"] for row in api(f"boards/hard/{name}/")["left_out"]] == ["no_task_scores"] * 17


def test_a_selection_of_the_compressors(registry, api):
    route = "boards/official/selection/"
    names = {"zstd", "brotli", "7zip", "lz4", "pigz", "xz"}
    tasks = [task for task in api("boards/official/")["tasks"] if task.split("__")[1].split(".")[0] in names]
    answer = api(route, tasks=",".join(tasks))
    figures = {row["runs"][0]: (row["pass_rate"], row["cost_per_task"]) for row in answer["results"]}
    assert figures[RUN] == pytest.approx((73.85, 3.60), abs=0.005)
    assert figures[GPT_XHIGH] == pytest.approx((72.23, 9.56), abs=0.005)
    assert api(route, category="compression") == answer

    within_budget = api(route, tasks=",".join(tasks), max_cost=5)
    assert within_budget["results"][0]["runs"] == [RUN]
    assert [GPT_XHIGH] not in [row["runs"] for row in within_budget["results"]]
    reasons = {row["who"]["runs"][0]: row["reason"] for row in within_budget["left_out"]}
    assert reasons[GPT_XHIGH] == "over_max_cost"


def test_gpt_5_4_on_jq_leads_the_review_queue(registry, admin_client):
    text = site.text_of(admin_client.get("/manage/review/").text)
    assert "Waiting: 9 tasks" in text
    assert (
        "Task Run Found jqlang__jq.b33a763 GPT 5.4 20260429_mini-v2.2.6_gpt-5-4 "
        "Scores far above what is expected 89.9% against an expected 25.3%, from 2,407 tokens"
    ) in text

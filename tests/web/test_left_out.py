"""Every view says whom it leaves out, and a board offers only the analyses that have something to show."""

import re
from collections import Counter

import pytest
from django.template.loader import render_to_string

from leaderboard.actions.runs import withdraw
from leaderboard.models import Board, Run
from leaderboard.queries.analysis.left_out import headline_rows_of_larger_boards
from leaderboard.queries.analysis.offered import offered_analyses
from tests.support import files, site
from tests.support.real import GRON, RUN, SEQTK

pytestmark = pytest.mark.django_db

# A new site has this many rows of the official table, of which only the totals are known.
HEADLINES = 30
ONLY_TOTALS = "left out[^.]*, because only totals are known"


def reasons(rows):
    return Counter(row["reason"] for row in rows)


def offered(slug):
    return offered_analyses(Board.objects.get(pk=slug))


@pytest.fixture
def pair(tmp_path):
    """Makes a board of two tasks, which borrows a run with tests, one with scores and a partial one."""
    site.board("pair", [GRON, SEQTK])
    evals = {GRON: files.records(9), SEQTK: files.records(9, SEQTK)}
    site.imported(files.run_folder(tmp_path / "tested", evals))
    site.imported(files.run_folder(tmp_path / "scored", score={GRON: 0.5, SEQTK: 0.25}))
    site.imported(files.run_folder(tmp_path / "partial", score={SEQTK: 0.75}))


def test_a_smaller_board_names_the_headline_rows_that_it_cannot_borrow():
    hard = Board.objects.get(pk="hard")
    labels = [row.who for row in headline_rows_of_larger_boards(hard)]
    assert [label.runs for label in labels] == [row.run_ids for row in site.table().ranked_rows]
    assert (labels[0].rank, labels[0].page) == (None, f"/runs/{labels[0].runs[0]}/")
    assert headline_rows_of_larger_boards(Board.objects.get(pk="official")) == []

    withdraw(Run.objects.get(pk=RUN), "A mistake.")
    assert [RUN] not in [row.who.runs for row in headline_rows_of_larger_boards(hard)]


def test_every_answer_and_its_page_count_whom_they_leave_out(pair, api, page):
    no_scores = {"no_task_scores": HEADLINES}
    expected_by_route = {
        "boards/pair/uncertainty/": no_scores | {"partial": 1},
        "boards/pair/distribution/": no_scores | {"partial": 1},
        "boards/pair/heatmap/": no_scores,
        "boards/pair/breakdowns/": no_scores | {"partial": 1},
        "boards/pair/lenses/listed/": no_scores | {"no_test_results": 1, "partial": 1},
        "boards/pair/health/": no_scores,
        "tasks/": no_scores,
        f"tasks/{GRON}/": no_scores,
    }
    for route, expected in expected_by_route.items():
        assert reasons(api(route, board="pair")["left_out"]) == expected, route
        text = site.text_of(page(f"/{route}", board="pair"))
        assert re.search(rf"{HEADLINES} r(ow|un)s are {ONLY_TOTALS}", text), route
        assert ("under 90% of the tasks were attempted" in text) == ("partial" in expected), route

    for route in (f"tasks/{GRON}/results/", f"tasks/{GRON}/health/"):
        assert reasons(api(route, board="pair")["left_out"]) == no_scores
    without_tests = no_scores | {"no_test_results": 1, "not_attempted": 1}
    assert reasons(api(f"tasks/{GRON}/tests/", board="pair")["left_out"]) == without_tests
    health = api("boards/pair/health/")
    assert reasons(health["left_out_of_unpassed"]) == {"no_test_results": 2}
    assert reasons(health["left_out_of_surprises"]) == {"partial": 1}


def test_a_tests_page_says_why_each_run_has_no_outcome(pair, page):
    html = page(f"/tasks/{GRON}/test/", board="pair", name=files.counted()[0])
    text = site.text_of(html)
    assert f"{HEADLINES} runs are left out, because only totals" in text
    assert "1 run is left out, because the results of single tests are not known" in text
    assert "1 run is left out, because this task was not attempted" in text


def test_rollouts_name_a_configurations_partial_run(tmp_path, api, page):
    for name, tasks in (("one", 200), ("two", 199), ("few", 5)):
        site.imported(files.scored_folder(tmp_path / name, 0.5, tasks=tasks), configuration="shared")
    [left_out] = api("configurations/shared/rollouts/")["left_out"]
    assert (left_out["who"]["runs"], left_out["reason"]) == (["few"], "partial")
    assert "1 run is left out, because under 90%" in page("/configurations/shared/")


def test_a_long_list_of_left_out_rows_is_cut_and_opens_whole(rf):
    rows = headline_rows_of_larger_boards(Board.objects.get(pk="hard")) * 2

    def render(query):
        return render_to_string("parts/left_out.html", {"left_out": rows, "request": rf.get("/", query)})

    cut = render({})
    assert (cut.count("<li>"), 'href="?left_out=all"' in cut, "List all 60" in cut) == (40, True, True)
    assert render({"left_out": "all"}).count("<li>") == 60


def test_a_new_site_offers_little_and_its_other_addresses_say_why(page):
    assert offered("official") == {"uncertainty", "compare", "selection", "health"}
    assert offered("hard") == {"health"}
    for name in ("uncertainty", "distribution", "heatmap", "breakdowns", "lenses", "lenses/listed", "health"):
        html = page(f"/boards/hard/{name}/")
        assert 'class="empty"' in html, name
        assert "<table" not in html, name
        assert "sync_registry" not in html, name


def test_a_ceiling_and_lenses_take_two_runs_with_tests(pair, tmp_path, page):
    assert "lenses" not in offered("pair")
    assert "Only listed tests" not in page("/boards/pair/lenses/")
    assert "passes together" not in page("/boards/pair/health/")
    assert "All runs together" not in page(f"/tasks/{GRON}/", board="pair")

    # A partial run adds too little to the one ranked run's passes.
    site.imported(files.run_folder(tmp_path / "few", {GRON: files.records(8)}))
    assert "passes together" not in page("/boards/pair/health/")

    evals = {GRON: files.records(7), SEQTK: files.records(7, SEQTK)}
    site.imported(files.run_folder(tmp_path / "second", evals))
    assert "lenses" in offered("pair")
    assert "Only listed tests" in page("/boards/pair/lenses/")
    assert "passes together" in page("/boards/pair/health/")
    assert "All runs together" in page(f"/tasks/{GRON}/", board="pair")


def test_a_breakdown_into_one_group_or_none_is_not_shown(tmp_path, page):
    site.imported(files.scored_folder(tmp_path / "run", 0.5))
    site.board("one", [GRON])
    assert re.findall("<h2>(.*)</h2>", page("/boards/hard/breakdowns/")) == [
        "By the original program’s language"
    ]
    assert "breakdowns" not in offered("one")
    assert "the same language and difficulty" in page("/boards/one/breakdowns/")


def test_what_travels_without_its_page_counts_the_rows_left_out(pair, page):
    note = f"{HEADLINES} rows are left out, because only totals are known"
    assert note in page("/boards/pair/standings.md")
    assert note in page("/boards/pair/standings.tex")
    assert note in site.command("standings", "--board=pair")
    for address in ("/boards/pair/", "/runs/scored/?board=pair"):
        assert note in re.search(r'"og:description" content="([^"]*)"', page(address))[1], address
    for address in ("/boards/pair/distribution/", "/boards/pair/heatmap/"):
        assert note in re.search(r'data-caveats="([^"]*)"', page(address))[1], address
    assert "left out" not in page("/boards/official/standings.md")

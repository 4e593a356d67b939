"""Tests what a reader takes away: tables for papers, the bulk files, and previews of links."""

import csv
import io
import re
from html import unescape

import pytest

from leaderboard.actions import runs
from leaderboard.actions.run_ids import change_run_id
from leaderboard.actions.strikes import strike
from leaderboard.importing.simulation import simulate
from leaderboard.models import Run
from tests.support import files, site
from tests.support.real import CMATRIX, GRON, SEQTK

pytestmark = pytest.mark.django_db

TASKS = [CMATRIX, GRON, SEQTK]


@pytest.fixture
def small_board(tmp_path):
    """A board of three tasks. It has a row of two runs, a row with three attempts, and a partial run."""

    def add(run_id, about, evals=None, score=None, **options):
        folder = files.run_folder(tmp_path / run_id, evals, about, score=score or {}, cost={GRON: 3})
        site.imported(folder, board="small", **options)

    site.board("small", TASKS)
    evals = {GRON: files.records(failing=9), SEQTK: files.records(task=SEQTK)}
    add("run", files.manifest("run", model="=Twice"), evals, {CMATRIX: 0.5})
    add(
        "again", files.manifest("again", model="=Twice"), score=dict.fromkeys(TASKS, 0.2), configuration="run"
    )
    retries = files.manifest("retries", model="Retries") | {"setup": {"attempts": 3}}
    add("retries", retries, score=dict.fromkeys(TASKS, 0.1))
    add("part", files.manifest("part", model="Part", agent="other"), score={GRON: 1})


def markdown_rows(markdown):
    """Returns the cells of each row below the headings."""
    lines = [line for line in markdown.splitlines() if line.startswith("|")]
    return [line.strip("| ").split(" | ") for line in lines[2:]]


def csv_rows(response):
    assert response.status_code == 200
    return list(csv.DictReader(io.StringIO(site.content_of(response))))


def open_graph(html):
    return {name: unescape(text) for name, text in re.findall(r'property="og:(\w+)" content="(.*?)"', html)}


def test_a_table_says_what_a_reader_must_know_of_each_row(small_board, page):
    runs.disqualify(Run.objects.get(pk="retries"), SEQTK, "It fetched the source.")
    markdown = page("/boards/small/standings.md")
    twice, retries, part = markdown_rows(markdown)
    assert twice[:3] == ["1", "=Twice", "16.7% [1.8, 69.0]"]
    assert twice[-1] == "mean of 2 runs; cost known for 1 of 3 tasks"
    assert retries[-1].startswith("non-standard set-up: 3 attempts; flagged: disqualified")
    assert part[:3] == ["–", "Part", "33.3%"]
    assert part[-1].startswith("agent: other; partial: attempted 1 of 3 tasks")
    assert "The agent is loop, except where noted." in markdown
    assert "not the official scores" in markdown
    assert "Source: <http://testserver/boards/small/>" in markdown


def test_a_new_sites_table_names_the_source_of_its_totals(page):
    latex = page("/boards/official/standings.tex")
    assert "totals only" in latex
    assert re.search(r"Totals are as published by programbench\.com, \d{4}-\d\d-\d\d\.", latex)
    assert "official scores" not in latex


@pytest.mark.parametrize(("name", "ending"), [("markdown", "md"), ("latex", "tex")])
def test_the_command_prints_what_the_site_serves(page, settings, name, ending):
    settings.LEADERBOARD_URL = "http://testserver"
    assert site.command("standings", f"--format={name}") == page(f"/boards/official/standings.{ending}")


def test_a_table_follows_the_view_and_the_ticks(small_board, page, client):
    def names(**query):
        return [cells[1] for cells in markdown_rows(page("/boards/small/standings.md", **query))]

    assert names(ordering="-rank") == ["Retries", "=Twice", "Part"]
    assert names(agent="other") == ["Part"]
    assert names(run=["part", "again"]) == ["=Twice", "Part"]
    assert "1 of the board's 3 rows" in page("/boards/small/standings.md", run="retries")
    [ticked_row] = csv_rows(client.get("/boards/small/standings.csv", {"run": "retries"}))
    assert (ticked_row["rank"], ticked_row["runs"]) == ("2", "retries")
    assert "Did you mean" in page("/boards/small/standings.tex", 404, run="retrie")
    assert "not on the board official" in page("/boards/official/standings.md", 404, run="run")
    assert "ordering" in page("/boards/small/standings.md", 400, ordering="colour")


def test_every_tick_box_of_the_ranking_downloads_its_row(small_board, page, client):
    def ticked_runs(value):
        return [row["runs"] for row in csv_rows(client.get("/boards/small/standings.csv", {"run": value}))]

    tick_values = re.findall(r'name="run" value="([^"]*)"', page("/boards/small/"))
    assert [ticked_runs(value) for value in tick_values] == [["again run"], ["retries"], ["part"]]
    assert "is not ranked on the board small" in page("/boards/small/standings.md", 404, run="mean:part")
    change_run_id(Run.objects.get(pk="retries"), "renamed", "Clearer.")
    assert ticked_runs("retries") == ["renamed"]


def test_a_table_and_a_chart_say_whether_they_have_this_sites_strikes(small_board, page):
    strike({GRON: files.counted()[:9]}, "Unfair.")
    struck = page("/boards/small/standings.md")
    official = page("/boards/small/standings.md", strikes="official")
    assert "own strikes change the counting of 9 tests" in struck
    assert "not rescored" in struck
    assert "leave out this site's own strikes on 9 tests" in official
    assert markdown_rows(struck)[0][2].startswith("33.3% [")
    assert markdown_rows(official)[0][2].startswith("16.7% [")
    assert "strikes change the counting of 9 tests" in page("/boards/small/", metric="almost")
    assert "The figures leave out" in page("/boards/small/", metric="almost", strikes="official")


def test_a_selection_is_labelled_and_counts_the_rows_that_it_leaves_out(small_board, page):
    markdown = page("/boards/small/selection.md", tasks=SEQTK)
    assert markdown.startswith("### small, 1 chosen task: not the official score")
    assert [cells[1:3] for cells in markdown_rows(markdown)] == [
        ["=Twice", "50.0% [5.5, 94.5]"],
        ["Retries", "0.0% [0.0, 79.3]"],
    ]
    assert "1 row is left out, because under 90% of the tasks were attempted." in markdown
    assert f"/boards/small/selection/?tasks={SEQTK}>" in markdown
    assert "0 chosen tasks" in page("/boards/small/selection.tex", language="cobol")


def test_the_results_file_agrees_with_the_standings(small_board, client):
    strike({GRON: files.counted()[:2]}, "Unfair.")
    rows = csv_rows(client.get("/boards/small/results.csv"))
    assert len(rows) == 4 * len(TASKS)
    for scored_run in site.table("small").scored_runs:
        own_rows = [row for row in rows if row["run"] == scored_run.run.id]
        figures = scored_run.figures
        assert 100 * sum(float(row["score"] or 0) for row in own_rows) / 3 == pytest.approx(figures.pass_rate)
        assert 100 * sum(row["resolved"] == "true" for row in own_rows) / 3 == figures.resolved
        assert 100 * sum(row["almost"] == "true" for row in own_rows) / 3 == figures.almost

    by_pair = {(row["run"], row["task"]): row for row in rows}
    assert float(by_pair["run", GRON]["official_score"]) < float(by_pair["run", GRON]["score"])
    assert by_pair["run", GRON]["model"] == "'=Twice"
    unattempted = by_pair["part", SEQTK]
    assert (unattempted["attempted"], unattempted["score"], unattempted["partial"]) == ("false", "", "true")


def test_the_tests_file_agrees_with_the_scores(small_board, client):
    strike({GRON: files.counted()[:2]}, "Unfair.")
    runs.disqualify(Run.objects.get(pk="run"), SEQTK, "It fetched the source.")
    response = client.get("/runs/run/tests.csv.gz", headers={"Accept-Encoding": "gzip"})
    # pandas could not open a file that was compressed a second time.
    assert "Content-Encoding" not in response
    rows = csv_rows(response)
    statuses = [row["status"] for row in rows if row["task"] == GRON and row["counted"] == "true"]
    assert (statuses.count("passed"), len(statuses)) == (site.result().passed, site.result().total)
    assert [row["test"] for row in rows if row["reasons"] == "struck"] == sorted(files.counted()[:2])
    assert {(row["task"], row["disqualified"]) for row in rows} == {(GRON, "false"), (SEQTK, "true")}
    assert "single tests are not known" in client.get("/runs/retries/tests.csv.gz").text


@pytest.mark.parametrize("path", ["/boards/small/results.csv", "/runs/run/tests.csv.gz"])
def test_a_write_during_a_download_does_not_show_in_it(small_board, client, path):
    before = site.content_of(client.get(path))
    response = client.get(path)
    assert response.streaming
    strike({GRON: files.counted()[:2]}, "Unfair.")
    assert site.content_of(response) == before
    assert site.content_of(client.get(path)) != before


def test_a_run_links_only_the_bulk_files_that_it_has(small_board, page):
    assert "/runs/run/tests.csv.gz" in page("/runs/run/")
    without_tests = page("/runs/retries/")
    assert "tests.csv.gz" not in without_tests
    assert "/boards/small/results.csv" in without_tests


def test_a_links_preview_has_the_figures_and_their_caveats(small_board, page):
    board_tags = open_graph(page("/boards/small/", search="Retries"))
    assert board_tags["url"] == "http://testserver/boards/small/"
    assert board_tags["type"] == "website"
    left_out = "30 rows are left out, because only totals are known, with no score for each task."
    description = board_tags["description"]
    assert description.startswith(f"2 systems ranked on 3 tasks. {left_out} 1. =Twice: Resolved 16.7%")
    run_tags = open_graph(page("/runs/retries/"))
    assert run_tags["title"] == "Retries on small"
    assert run_tags["description"] == (
        f"Rank 2 on 3 tasks. {left_out} Resolved 0.0%, Almost 0.0%, pass rate 10.0%, at $1.00 a task "
        "(cost known for 1 of 3 tasks). Non-standard set-up: 3 attempts."
    )
    assert open_graph(page("/runs/part/"))["description"].startswith("A partial run of 1 of the 3 tasks")


def test_the_csv_counts_the_rows_left_out(small_board, client):
    for slug, count in [("small", "30"), ("official", "0")]:
        rows = csv_rows(client.get(f"/boards/{slug}/standings.csv"))
        assert {row["rows_left_out"] for row in rows} == {count}


def test_the_image_of_the_cost_chart_counts_the_rows_left_out(small_board, page):
    caveats = re.search(r'data-caveats="([^"]*)"', page("/boards/small/", metric="almost"))[1]
    assert "30 rows are left out, because only totals are known" in caveats
    assert "1 row is left out, because under 90% of the tasks were attempted." in caveats


def test_the_feed_says_when_a_cost_is_known_for_only_some_tasks(small_board, page):
    assert "pass rate 10.0%, at $1.00 a task (cost known for 1 of 3 tasks)." in page("/feed.atom")


def test_previews_and_images_of_simulated_data_are_labelled(page):
    site.board("invented", TASKS, simulated=True)
    [run_id] = simulate(1, slug="invented")
    for html in (page("/boards/invented/", metric="almost"), page(f"/runs/{run_id}/")):
        assert open_graph(html)["title"].startswith("Simulated: ")
        assert open_graph(html)["description"].startswith("Simulated data.")
        assert 'data-title="Simulated: ' in html

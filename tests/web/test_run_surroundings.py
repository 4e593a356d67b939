"""A run's page shows what is known about it, even if that is only its totals."""

import re
from html import unescape
from unittest.mock import patch

import pytest

from leaderboard.actions.runs import withdraw
from leaderboard.importing.simulation import simulate
from leaderboard.models import Board, Headline, Ranks, Run
from leaderboard.queries.intervals import row_intervals
from leaderboard.queries.run_surroundings import intervals_of, neighbourhood
from tests.support import files, site
from tests.support.real import GRON, SEQTK

pytestmark = pytest.mark.django_db


def test_a_headline_runs_page_has_intervals_neighbours_and_its_place_by_cost(client):
    rows = site.table().ranked_rows
    row = rows[4]
    response = client.get(f"/runs/{row.run_ids[0]}/")
    almost = row_intervals(Board.objects.get(pk="official"))[row.configuration.slug].almost
    assert f"95% interval: {almost.low:.1f} to {almost.high:.1f}" in site.text_of(response.text)
    assert response.text.count("95% interval:") == 2
    assert "<code>leaderboard" not in response.text

    assert [other.run_ids for other in response.context["neighbours"]] == [
        other.run_ids for other in rows[2:7]
    ]
    ring = response.context["chart"].figure["data"][-1]
    assert (ring["x"], ring["y"]) == ([row.figures.cost_per_task], [row.figures.almost])
    comparison_urls = re.findall(r'class="compare" href="([^"]+)"', response.text)
    assert len(comparison_urls) == 4
    assert "unpaired" in client.get(unescape(comparison_urls[0])).text


def test_a_headline_run_without_a_cost_says_why_it_has_no_chart(page):
    [run_id] = site.table().ranked_rows[0].run_ids
    Headline.objects.filter(revision__run=run_id).update(cost_per_task=None)
    site.clear_caches()
    assert "Its cost is not known" in page(f"/runs/{run_id}/")


def test_the_sample_is_a_real_public_run_or_else_a_labelled_simulated_one(page, tmp_path):
    address = f"/runs/{site.table().ranked_rows[0].run_ids[0]}/"
    assert "For a sample" not in page(address)
    site.board("invented", [GRON, SEQTK], simulated=True)
    simulate(1, slug="invented")
    assert "a simulated run" in page(address)

    site.imported(files.run_folder(tmp_path / "real", {GRON: files.records(failing=2)}))
    assert f'href="/runs/real/tasks/{GRON}/"' in page(address)
    assert "a simulated run" not in page(address)
    withdraw(Run.objects.get(pk="real"), "Doubtful.")
    assert "/runs/real/" not in page(address)


def test_a_run_with_task_scores_gets_intervals_and_neighbours_without_the_standings(page, tmp_path):
    scores = {task: place / 199 for place, task in enumerate(files.all_tasks())}
    site.imported(files.run_folder(tmp_path / "run", score=scores))
    board = Board.objects.get(pk="official")
    row = site.row("run")
    assert intervals_of(row, board) == row_intervals(board)[row.configuration.slug]

    site.clear_caches()
    with patch("leaderboard.queries.standings._compute_standings") as compute_standings:
        html = page("/runs/run/")
    compute_standings.assert_not_called()
    assert html.count("95% interval:") == 3
    assert html.count('class="compare"') == 4

    from_stored_ranks = neighbourhood(row, board)
    Ranks.objects.all().delete()
    assert neighbourhood(row, board) == from_stored_ranks


def test_a_partial_run_has_no_intervals_and_no_neighbours(page, tmp_path):
    site.imported(files.scored_folder(tmp_path / "run", 0.5, tasks=20))
    html = page("/runs/run/")
    assert "95% interval" not in html
    assert "neighbours" not in html


def test_the_neighbours_on_a_smaller_board_say_who_is_not_among_them(page, tmp_path):
    site.board("small", [GRON])
    for name in ("first", "second"):
        site.imported(files.run_folder(tmp_path / name, {GRON: files.records(failing=len(name))}))
    for address in ("/runs/first/", "/configurations/first/"):
        assert f"{Headline.objects.count()} rows are left out of this ranking" in page(address, board="small")

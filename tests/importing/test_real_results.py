"""The official numbers, from the real files."""

import csv
import json

import pytest

from leaderboard.importing.registry import sync_registry
from leaderboard.models import Run
from tests.support import site
from tests.support.real import RUN, SONNET

pytestmark = pytest.mark.django_db


def test_the_official_run(archive, data, api, page):
    site.imported(archive)
    run = api(f"runs/{RUN}/")
    assert (run["resolved"], run["almost"], run["tasks_attempted"]) == (0.5, 5.0, 195)
    assert run["pass_rate"] == pytest.approx(65.705, abs=5e-4)
    assert (run["evidence"], run["flags"]) == ("tests", [])
    results = api(f"runs/{RUN}/results/")["results"]
    tallies = {
        r["task"]: {"passed": r["passed"], "total": r["total"]} for r in results if r["score"] is not None
    }
    assert tallies == json.loads((data / "expected/gpt-5-5-high-tasks.json").read_text())
    assert len(results) == 200
    assert "Tasks 10 of 200" in site.text_of(page(f"/runs/{RUN}/", outcome="almost"))
    typst_text = site.text_of(page(f"/runs/{RUN}/tasks/typst__typst.88356d0/"))
    assert "1,725 counted tests, and the task lists 1,724" in typst_text


def test_the_registry(data):
    synced = sync_registry(str(data / "registry"))
    expected = json.loads((data / "expected/registry-leaderboard.json").read_text())
    entries = {entry["details"].rpartition("/")[2]: entry for entry in expected["entries"]}
    assert sorted(synced.imported) == sorted(entries)
    assert len(entries) == 13
    for run_id, entry in entries.items():
        figures = site.row(run_id).figures
        assert (figures.resolved, figures.almost) == (entry["resolved"], entry["near_resolved"])
        assert figures.pass_rate == pytest.approx(entry["mean_score"], abs=0.05)
        assert 200 * figures.cost_per_task == pytest.approx(entry["cost"], abs=0.5)
    assert len(synced.skipped) == 7
    assert {site.row(run_id).evidence for run_id in synced.skipped} == {"headline"}
    assert len(site.table().ranked_rows) == 30


def test_the_registry_then_the_archive_then_the_registry(data, archive):
    def state():
        row = site.row(RUN)
        return row.evidence, row.figures.tasks_attempted, round(row.figures.pass_rate, 3)

    sync_registry(str(data / "registry"))
    assert state() == ("task_scores", 196, 65.664)
    site.imported(archive)
    assert state() == ("tests", 195, 65.705)
    assert list(sync_registry(str(data / "registry")).reasons_left_alone) == [RUN]
    assert state() == ("tests", 195, 65.705)
    assert Run.objects.get(pk=RUN).revisions.count() == 3


def test_sonnets_cost_stands_beside_the_published_one(data, page):
    sync_registry(str(data / "registry"))
    text = site.text_of(page(f"/runs/{SONNET}/"))
    assert "$25.53 a task; costs for 192 of 200 tasks Published: $26.73" in text
    assert "Published: 1.0%" not in text


def test_four_tasks_are_partial(data, api):
    run_id = site.imported(data / "partial/partial-four-tasks").run.id
    standings = api("boards/official/standings/")
    [row] = standings["partial"]
    assert (row["runs"], row["rank"], row["resolved"], row["pass_rate"]) == ([run_id], None, 2.0, 2.0)
    assert len(standings["results"]) == 30


def test_all_failed_is_zero_and_not_unknown(data, api, page):
    run_id = site.imported(data / "partial/partial-all-failed").run.id
    assert api(f"runs/{run_id}/")["pass_rate"] == 0
    assert "Pass rate 0.0%" in site.text_of(page(f"/runs/{run_id}/"))


def test_a_new_site_has_the_published_table(data, api):
    with (data / "published-2026-10-22.csv").open() as file:
        published = list(csv.DictReader(file))
    runs = {run["id"]: run for run in api("runs/")["results"]}
    assert len(runs) == len(published) == 30
    for row in published:
        run = runs[row["submission_id"]]
        for name in ("resolved", "almost", "pass_rate", "cost_per_task", "calls_per_task"):
            assert run[name] == (float(row[name]) if row[name] else None)
        assert (run["evidence"], run["published"]["date"]) == ("headline", "2026-10-22")

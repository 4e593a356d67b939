"""Journeys of an admin, each on a site of its own with real workers."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.invented import write_run_one_strike_from_almost
from tests.support import files
from tests.support.accessibility import LOOKS, assert_accessible
from tests.support.processes import PASSWORD
from tests.support.real import GRON, RUN
from tests.support.solutions import BUILD, solution

# This is how long a page may wait for a worker.
PATIENT = {"timeout": 90_000}


@pytest.fixture
def new_server(browser, make_site):
    with make_site().serving("--no-sample") as server:
        yield server


def log_in(tab):
    tab.goto("/")
    tab.get_by_role("link", name="Upload results").click()
    tab.get_by_label("Username").fill("admin")
    tab.get_by_label("Password").fill(PASSWORD)
    tab.get_by_role("button", name="Log in").click()
    tab.wait_for_url("/upload/")
    return tab


@dataclass(frozen=True)
class NewRun:
    """A run to upload, and what the pages say about it. Tiles and figures are regular expressions."""

    archive: Path
    run_id: str
    name: str
    evidence: str
    preview_tiles: str
    figures_with_strikes: str
    official_figures: str


@pytest.fixture(params=["invented", "real"])
def new_run(request, tmp_path):
    if request.param == "real":
        return NewRun(
            archive=request.getfixturevalue("archive"),
            run_id=RUN,
            name="GPT 5.5 (high)",
            evidence="tests",
            preview_tiles=r"Rank\s*11.*65\.7%\s*195 of 200",
            figures_with_strikes=r"0\.5%\s*5\.5%",
            official_figures=r"0\.5%\s*5\.0%",
        )
    return NewRun(
        archive=files.packed(write_run_one_strike_from_almost(tmp_path)),
        run_id="newcomer",
        name="Newcomer",
        evidence="task_scores",
        preview_tiles=r"Rank\s*14.*48\.0%\s*190 of 200",
        figures_with_strikes=r"0\.5%\s*1\.0%",
        official_figures=r"0\.5%\s*0\.5%",
    )


def strikes_to_reach_almost(result):
    """Returns how many failing tests have to be struck before the result passes 95% of those left."""
    return next(count for count in range(1, 99) if result["passed"] >= 0.95 * (result["total"] - count))


def test_upload_preview_publish_strike_and_see_the_board_change(open_tab, new_run, new_server):
    runs_before = new_server.api("runs/")
    tab = log_in(open_tab(new_server))
    tab.get_by_label("Drop a file here").set_input_files(new_run.archive)
    expect(tab.locator(".tiles")).to_contain_text(re.compile(new_run.preview_tiles, re.S), **PATIENT)
    assert new_server.api("runs/") == runs_before
    assert new_server.api(f"runs/{RUN}/")["evidence"] == "headline"
    tab.get_by_role("button", name="Publish", exact=True).click()
    tab.get_by_role("link", name=new_run.run_id).click()

    results = new_server.api(f"runs/{new_run.run_id}/results/?outcome=some_passed&ordering=-score")["results"]
    nearest_to_almost = results[0]
    for _ in range(strikes_to_reach_almost(nearest_to_almost)):
        tab.goto(f"/runs/{new_run.run_id}/tasks/{nearest_to_almost['task']}/")
        tab.locator("#tests tbody a").first.click()
        tab.get_by_role("link", name="Strike this test").click()
        tab.get_by_label("Reason").fill("The manual does not mention it.")
        tab.get_by_role("button", name="Preview").click()
        expect(tab.locator("#effects")).to_contain_text(new_run.name)
        tab.get_by_role("button", name="Strike 1 test").click()
        expect(tab.get_by_role("status")).to_have_text("Struck 1 test.")

    reader = open_tab(new_server)
    reader.goto(f"/?evidence={new_run.evidence}")
    expect(reader.locator("tbody tr")).to_contain_text(re.compile(new_run.figures_with_strikes))
    reader.get_by_role("link", name="See the board without these strikes").click()
    expect(reader.locator("tbody tr")).to_contain_text(re.compile(new_run.official_figures))


def test_a_dropped_file_and_the_staff_pages_in_both_looks(open_tab, new_server):
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "scores.csv"));
        document.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
    }"""
    for look in LOOKS.values():
        tab = log_in(open_tab(new_server, **look))
        tab.evaluate(drop, f"task,score,run_id\n{GRON},71.5,{RUN}\n")
        expect(tab.locator("main")).to_contain_text("read as percentages", **PATIENT)
        assert_accessible(tab)
        for path in (
            "/upload/",
            "/upload/headline/",
            "/manage/sync/",
            "/manage/status/",
            f"/manage/runs/{RUN}/",
        ):
            tab.goto(path)
            assert_accessible(tab)
        tab.goto(f"/manage/strikes/?task={GRON}&pattern={files.counted()[0]}&reason=Why")
        tab.get_by_role("button", name="Preview").click()
        expect(tab.locator("#effects")).to_be_visible()
        assert_accessible(tab)


def test_an_evaluation_is_started_watched_and_published(open_tab, evaluating_site, tmp_path):
    packed = files.packed(solution(tmp_path / "run", build=f"echo Half way; sleep 4; {BUILD}"))
    with evaluating_site.serving("--no-sample") as server:
        tab = log_in(open_tab(server))
        tab.get_by_role("link", name="Evaluations").click()
        assert_accessible(tab)
        tab.get_by_label("Solutions", exact=True).set_input_files(packed)
        tab.get_by_role("button", name="Evaluate").click()
        expect(tab.get_by_role("region", name="Its log")).to_contain_text("Half way", **PATIENT)
        expect(tab.locator("tbody")).to_contain_text("Building")
        expect(tab.locator("#state")).to_contain_text("Done", **PATIENT)
        expect(tab.locator("tbody")).to_contain_text("22 / 22")
        assert_accessible(tab)
        tab.get_by_role("link", name="Preview and publish them").click()
        tab.get_by_role("button", name="Publish", exact=True).click()
        tab.get_by_role("link", name="See the board").click()
        tab.locator("tbody tr").get_by_role("link", name="Model").click()
        expect(tab.locator("main")).to_contain_text("Reproduced")

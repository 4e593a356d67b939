import re

import pytest
from playwright.sync_api import expect

from tests.support import files
from tests.support.accessibility import LOOKS, assert_accessible
from tests.support.processes import PASSWORD
from tests.support.real import GRON, RUN
from tests.support.solutions import BUILD, solution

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


def test_upload_preview_publish_strike_and_see_the_board_change(open_tab, new_server, archive):
    tab = log_in(open_tab(new_server))
    tab.get_by_label("Drop a file here").set_input_files(archive)
    expect(tab.locator(".tiles")).to_contain_text(
        re.compile(r"Rank\s*11.*65\.7%\s*195 of 200", re.S), **PATIENT
    )
    assert new_server.api(f"runs/{RUN}/")["evidence"] == "headline"
    tab.get_by_role("button", name="Publish", exact=True).click()
    tab.get_by_role("link", name=RUN).click()

    # The task that is nearest to Almost.
    results = new_server.api(f"runs/{RUN}/results/?outcome=some_passed&ordering=-score")["results"]
    task = results[0]["task"]
    needed = next(n for n in range(1, 99) if results[0]["passed"] >= 0.95 * (results[0]["total"] - n))
    for _ in range(needed):
        tab.goto(f"/runs/{RUN}/tasks/{task}/")
        tab.locator("#tests tbody a").first.click()
        tab.get_by_role("link", name="Strike this test").click()
        tab.get_by_label("Reason").fill("The manual does not mention it.")
        tab.get_by_role("button", name="Preview").click()
        expect(tab.locator("#effects")).to_contain_text("GPT 5.5 (high)")
        tab.get_by_role("button", name="Strike 1 test").click()
        expect(tab.get_by_role("status")).to_have_text("Struck 1 test.")

    reader = open_tab(new_server)
    reader.goto("/?evidence=tests")
    expect(reader.locator("tbody tr")).to_contain_text(re.compile(r"0\.5%\s*5\.5%"))
    reader.get_by_role("link", name="See the board without these strikes").click()
    expect(reader.locator("tbody tr")).to_contain_text(re.compile(r"0\.5%\s*5\.0%"))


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
        expect(tab.locator("tbody tr")).to_contain_text("Reproduced")

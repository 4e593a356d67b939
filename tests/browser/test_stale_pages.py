"""Old tabs, double clicks and expired logins, on one site that these tests share."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_admin import PATIENT, log_in
from tests.support import files
from tests.support.accessibility import assert_accessible
from tests.support.real import GRON

REPEAT_NOTE = "This form had already been sent"
# This is more than a connection's buffers hold, so the server answers while the browser is still sending.
LARGE_FILE_BYTES = 40 * 2**20


@pytest.fixture(scope="module")
def site(browser, prepared_sites, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stale")
    site = prepared_sites.copy_plain_site(folder / "home")
    site.run("import_results", write_table(folder, one=0.11, two=0.12, three=0.13))
    return site


@pytest.fixture(scope="module")
def running_server(site):
    with site.serving("--no-sample") as server:
        yield server


@pytest.fixture
def tab(open_tab, running_server):
    return log_in(open_tab(running_server))


def write_table(folder, **score_by_run):
    rows = [f"{GRON},{score},{run_id},Model {run_id}" for run_id, score in score_by_run.items()]
    return files.write(folder / "runs.csv", "\n".join(["task,score,run_id,model", *rows]))


def upload(tab, path):
    tab.get_by_label("Drop a file here").set_input_files(path)
    expect(tab.locator("#run-id")).to_be_visible(**PATIENT)


def button(tab, label):
    return tab.get_by_role("button", name=label, exact=True)


def score_of(server, run_id):
    return server.api(f"runs/{run_id}/results/{GRON}/")["score"]


def click_twice(tab, label):
    """Clicks again after the server has answered the first click, but before that answer is shown."""
    send_and_click = """async button => {
        const body = new URLSearchParams(new FormData(button.form, button));
        await fetch(button.form.getAttribute("action") ?? "", { method: "POST", body });
        button.click();
    }"""
    button(tab, label).evaluate(send_and_click)


def test_two_tabs_on_an_upload_of_two_runs(tab, running_server, tmp_path):
    upload(tab, write_table(tmp_path, one=0.5, second=0.7))
    assert_accessible(tab)
    second_tab = tab.context.new_page()
    second_tab.goto(tab.url)
    for each_tab in (tab, second_tab):
        each_tab.get_by_label("Replace the results").check()
        button(each_tab, "Publish").click()
        expect(each_tab.locator("main")).to_contain_text("Published as one")
    expect(second_tab.get_by_role("status")).to_contain_text("already published")
    assert score_of(running_server, "one") == 0.5


def test_ticking_replace_and_then_giving_another_runs_id(tab, running_server, tmp_path):
    upload(tab, write_table(tmp_path, two=0.6))
    tab.get_by_label("Replace the results").check()
    tab.get_by_role("textbox", name="Run id").fill("three")
    button(tab, "Publish").click()
    expect(tab.get_by_role("heading", name="What changes in three")).to_be_visible()
    expect(tab.get_by_label("Replace the results")).not_to_be_checked()
    assert (score_of(running_server, "two"), score_of(running_server, "three")) == (0.12, 0.13)


def test_publish_all_keeps_the_edits(tab, site, tmp_path):
    upload(tab, write_table(tmp_path, edited=0.21, untouched=0.22))
    tab.get_by_label("Model", exact=True).fill("Renamed")
    tab.get_by_label("Internet access").select_option("Yes")
    button(tab, "Publish all its runs").click()
    expect(tab.locator("main")).to_contain_text("Published as edited")
    query = "SELECT model, internet FROM leaderboard_configuration WHERE slug = 'edited'"
    assert site.query(query) == [("Renamed", True)]


def test_double_clicks_and_a_reload(tab, site, tmp_path):
    upload(tab, write_table(tmp_path, doubled=0.31))
    click_twice(tab, "Publish")
    expect(tab.get_by_role("status")).to_contain_text(REPEAT_NOTE)
    expect(tab.locator("main")).to_contain_text("Published as doubled")
    assert site.query("SELECT count(*) FROM leaderboard_event WHERE run_id = 'doubled'") == [(1,)]

    tab.goto("/manage/runs/doubled/verify/")
    button(tab, "Verify").dblclick(delay=20)
    # The run has no solutions, so the verification may have ended by the time that its page loads.
    expect(tab.get_by_role("heading", name=re.compile("(Verifying|Verification of) doubled"))).to_be_visible()
    assert site.query("SELECT count(*) FROM scoring_evaluation") == [(1,)]

    site.query("DELETE FROM knox_authtoken")
    tab.goto("/admin/knox/authtoken/add/")
    button(tab, "Make a token").click()
    expect(tab.locator("#token")).to_be_visible()
    tab.reload()
    expect(tab.locator(".messagelist")).to_contain_text("already made the token")
    assert site.query("SELECT count(*) FROM knox_authtoken") == [(1,)]


@pytest.mark.parametrize("has_scripts", [True, False])
def test_an_upload_after_the_login_expired_leads_to_the_login(
    open_tab, running_server, site, tmp_path, has_scripts
):
    tab = log_in(open_tab(running_server, java_script_enabled=has_scripts))
    site.query("DELETE FROM django_session")
    large_file = tmp_path / "large.zip"
    large_file.write_bytes(bytes(LARGE_FILE_BYTES))
    tab.get_by_label("Drop a file here").set_input_files(large_file)
    if not has_scripts:
        button(tab, "Upload").click()
    tab.wait_for_url("/login/?next=/upload/")

"""An admin corrects a run and strikes tests in a browser, and a reader follows that in the history."""

from playwright.sync_api import expect

from tests.support import files
from tests.support.accessibility import assert_accessible
from tests.support.processes import PASSWORD
from tests.support.real import CMATRIX, RUN


def test_going_back_past_a_disqualification_and_opening_a_strikes_tests(open_tab, make_site, tmp_path):
    site = make_site()
    manifest = files.manifest(RUN, model="GPT 5.5 (high)", agent="mini-SWE-agent")
    site.run("import_results", files.scored_folder(tmp_path / "scores", 1.0, manifest), "--replace")
    with site.serving("--no-sample", "--no-worker") as server:
        tab = open_tab(server, viewport={"width": 360, "height": 800})
        tab.goto(f"/manage/runs/{RUN}/")
        tab.get_by_label("Username").fill("admin")
        tab.get_by_label("Password").fill(PASSWORD)
        tab.get_by_role("button", name="Log in").click()

        disqualifying = tab.locator("#disqualify")
        disqualifying.get_by_label("Task").select_option(CMATRIX)
        disqualifying.get_by_label("Reason").fill("It wraps the original.")
        disqualifying.get_by_role("button", name="Disqualify").click()
        revisions = tab.locator("#revisions")
        revisions.get_by_label(f"The run is disqualified on {CMATRIX}").check()
        revisions.get_by_label("Reason, which").fill("The scores were wrong.")
        revisions.get_by_role("button", name="Publish this one").click()
        expect(tab.get_by_role("status")).to_have_text("That revision is now the published one.")

        tab.goto("/manage/strikes/?pattern=test_help_flag_short")
        tab.get_by_label("Reason").fill("The manual does not mention it.")
        tab.get_by_role("button", name="Preview").click()
        tab.locator("#effects").get_by_role("button").click()
        expect(tab.get_by_role("status")).to_contain_text("Struck")

        reader = open_tab(server, viewport={"width": 360, "height": 800})
        reader.goto(f"/runs/{RUN}/")
        expect(reader.locator(".flags")).to_contain_text("It wraps the original.")
        reader.goto("/history/")
        expect(reader.locator("tbody")).to_contain_text("Resolved: 99.5% → 0.5%")
        reader.get_by_role("link", name="See the tests").click()
        reader.locator("tbody summary").first.click()
        expect(reader.locator("tbody pre").first).to_be_visible()
        assert_accessible(reader)

"""An admin reviews what the conduct rules found, in a browser, and a reader sees only the verdict."""

from playwright.sync_api import expect

from tests.support import files
from tests.support.accessibility import assert_accessible
from tests.support.processes import PASSWORD, wait_for
from tests.support.real import GRON

TRACE = "strace -f ./executable"


def write_run_that_traces_the_original(folder):
    files.run_folder(folder, {GRON: files.records()})
    files.write(folder / "README.md", "The agent had no debugger.")
    messages = [
        {"role": "assistant", "content": "I go on.", "extra": {"actions": [{"command": command}]}}
        for command in ("./executable --help", TRACE)
    ]
    files.write(folder / GRON / f"{GRON}.traj.json", {"info": {}, "messages": messages})
    return folder


def test_a_finding_is_followed_to_its_step_and_disqualifies_its_task(open_tab, make_site, tmp_path):
    site = make_site()
    site.run("import_results", write_run_that_traces_the_original(tmp_path / "run"))
    with site.serving("--no-sample") as server:
        wait_for(lambda: site.query("SELECT id FROM leaderboard_storedfinding"))
        tab = open_tab(server, viewport={"width": 360, "height": 800})
        tab.goto("/upload/")
        tab.get_by_label("Username").fill("admin")
        tab.get_by_label("Password").fill(PASSWORD)
        tab.get_by_role("button", name="Log in").click()

        tab.get_by_role("link", name="Review 1").click()
        expect(tab.locator("tbody")).to_contain_text("Traces the original")
        assert_accessible(tab)
        tab.locator("tbody").get_by_role("link").click()
        expect(tab.locator(".readme")).to_contain_text("The agent had no debugger.")
        assert_accessible(tab)
        tab.get_by_role("link", name="Step 2").click()
        expect(tab.locator("main")).to_contain_text(TRACE)
        tab.go_back()

        tab.get_by_label("Reason").fill("It traced the original.")
        # Enter must not choose a verdict, or the finding would be dismissed before the click.
        tab.get_by_label("Reason").press("Enter")
        tab.get_by_role("button", name="Disqualify the task").click()
        expect(tab.get_by_role("status")).to_have_text(f"The run now scores 0 on {GRON}.")
        expect(tab.get_by_role("link", name="Review", exact=True)).to_be_visible()

        reader = open_tab(server)
        reader.goto("/runs/run/")
        expect(reader.locator("main")).to_contain_text("An admin reviewed 1 task, and disqualified 1")
        expect(reader.locator("main")).not_to_contain_text("Traces the original")

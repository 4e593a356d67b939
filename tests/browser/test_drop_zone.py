"""The drop zone sends its page's one-time token, so a file that arrives twice makes one upload."""

from playwright.sync_api import expect

from leaderboard.web.staff.repeats import REPEAT_NOTE
from tests.browser.test_admin import log_in
from tests.support import files

# Each request reaches the server twice, as when its answer is lost and the admin tries again.
SEND_EVERY_REQUEST_TWICE = """() => {
    const send = XMLHttpRequest.prototype.send;
    XMLHttpRequest.prototype.send = async function (body) {
        await fetch(location.href, { method: "POST", body });
        send.call(this, body);
    };
}"""
DROP_TWICE = """() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["task,score"], "scores.csv"));
    document.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
    document.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""


def test_a_repeated_drop_makes_one_upload_and_back_leaves_the_form_empty(open_tab, make_site, tmp_path):
    site = make_site()
    with site.serving("--no-sample", "--no-worker") as server:
        tab = log_in(open_tab(server))
        tab.evaluate(SEND_EVERY_REQUEST_TWICE)
        tab.evaluate(DROP_TWICE)
        expect(tab.get_by_role("heading", name="scores.csv")).to_be_visible()
        expect(tab.get_by_role("status")).to_have_text(REPEAT_NOTE)
        assert site.query("SELECT count(*) FROM leaderboard_upload") == [(1,)]

        tab.goto("/upload/")
        chooser = tab.get_by_label("Drop a file here")
        chooser.set_input_files(files.write(tmp_path / "chosen.csv", "task,score"))
        expect(tab.get_by_role("heading", name="chosen.csv")).to_be_visible()
        tab.go_back()
        # A browser reports no choice of a file that the field already holds.
        expect(chooser).to_have_value("")

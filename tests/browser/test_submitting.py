"""A lab is invited, sees its run in private, and has it published, all in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import files, real
from tests.support.accessibility import assert_accessible
from tests.support.processes import PASSWORD

PUBLIC_PATHS = [
    "/",
    "/history/",
    "/feed.atom",
    "/boards/official/results.csv",
    "/runs/public/",
    "/api/v1/runs/",
    "/api/v1/boards/",
    "/api/v1/boards/official/standings/",
    "/api/v1/configurations/",
    "/api/v1/tasks/",
]
CHECK_MILLISECONDS = 120_000


@pytest.fixture
def run_archive(request, tmp_path):
    """Returns the official run, or an invented one where the real results are absent."""
    if real.DATA.is_dir():
        return request.getfixturevalue("archive")
    return files.packed(files.scored_folder(tmp_path / "run", 0.6))


def public_answers(reader):
    responses = {path: reader.request.get(path) for path in PUBLIC_PATHS}
    assert all(response.ok for response in responses.values())
    return {path: (response.headers.get("etag"), response.body()) for path, response in responses.items()}


def invited_tab(admin, tab):
    """Invites a submitter from the admin's page, and has them choose a password in their own tab."""
    admin.goto("/upload/")
    admin.get_by_label("Username").fill("admin")
    admin.get_by_label("Password").fill(PASSWORD)
    admin.get_by_role("button", name="Log in").click()
    admin.get_by_role("link", name="Teams").click()
    admin.locator("[name=username]").first.fill("member")
    admin.locator("[name=team]").first.fill("Example Lab")
    admin.get_by_role("button", name=re.compile("invit", re.IGNORECASE)).first.click()
    tab.goto(admin.locator(".secret").inner_text())
    for field in tab.locator("[type=password]").all():
        field.fill("a-long-phrase-of-its-own")
    tab.keyboard.press("Enter")
    tab.wait_for_url("/upload/")
    return tab


def test_a_lab_sees_its_run_in_private_and_then_submits_it(open_tab, make_site, tmp_path, run_archive):
    site = make_site()
    site.run("import_results", files.scored_folder(tmp_path / "public", 0.4))
    with site.serving("--no-sample") as server:
        reader = open_tab(server)
        answers_before = public_answers(reader)
        admin = open_tab(server)
        lab = invited_tab(admin, open_tab(server, viewport={"width": 360, "height": 800}))

        lab.locator("#file").set_input_files(run_archive)
        expect(lab.locator("#checklist")).to_be_visible(timeout=CHECK_MILLISECONDS)
        upload_url = lab.url
        lab.get_by_label("Run id").fill("orion")
        lab.get_by_label("Model", exact=True).fill("Orion")
        lab.get_by_role("button", name="Save").click()
        expect(lab.locator("h2.preview")).to_contain_text("Orion")
        assert_accessible(lab)

        compare_url = lab.get_by_role("link", name="Compare it").get_attribute("href")
        lab.goto(f"{compare_url}&b=public")
        expect(lab.locator("main")).to_contain_text("Orion")
        expect(lab.locator("main a[href^='/runs/public/']").first).to_be_visible()

        lab.goto(upload_url)
        lab.get_by_role("button", name="Make a link").click()
        link = lab.locator("#share-link").inner_text()
        reader.goto(link)
        expect(reader.locator("h1")).to_contain_text("Orion")
        lab.get_by_role("button", name="Revoke the link").click()
        expect(lab.get_by_role("status")).to_have_text("The link no longer works.")
        assert reader.request.get(link).status == 404

        lab.get_by_label("Time limit, hours").fill("6")
        lab.get_by_label("Attempts").fill("1")
        for label in ("Custom prompt", "Internet access", "Test feedback"):
            lab.get_by_label(label, exact=True).select_option("No")
        for attestation in lab.get_by_role("checkbox").all():
            attestation.check()
        lab.get_by_role("button", name="Ask for publication").click()
        expect(lab.locator("main")).to_contain_text("It waits for an admin.")

        admin.goto("/manage/review/")
        assert_accessible(admin)
        admin.locator("#requests").get_by_role("link", name="orion").click()
        expect(admin.locator("#request")).to_contain_text("Example Lab asks for publication")
        assert_accessible(admin)
        assert public_answers(reader) == answers_before
        admin.get_by_role("button", name="Publish", exact=True).click()
        expect(admin.locator("main")).to_contain_text("Published as orion")

        reader.goto("/runs/orion/")
        expect(reader.locator("main")).to_contain_text("Example Lab")
        expect(reader.locator("#team-uploads")).to_contain_text("1 run")
        assert public_answers(reader)["/"] != answers_before["/"]

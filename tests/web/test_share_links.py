"""A draft's owners make and revoke the link that shows it to someone without an account."""

import logging

import pytest
from bs4 import BeautifulSoup

from leaderboard.importing.uploads import discard, publish_parts
from leaderboard.models import ShareLink, SiteState
from leaderboard.project.logs import Formatter
from tests.support import files, site
from tests.support.drafts import browsers_around, draft_of, link_id_of
from tests.support.forms import Tab
from tests.support.real import GRON
from tests.support.teams import script_of, submitter

pytestmark = pytest.mark.django_db


@pytest.fixture
def folder(tmp_path):
    return files.run_folder(tmp_path / "mine", score={GRON: 0.5})


def link_route(part):
    return f"/api/v1/drafts/{part.pk}/link/"


def test_a_link_is_made_and_revoked_on_the_upload_s_page(folder, admin_client, client):
    part = draft_of(None, folder)
    version = SiteState.current_data_version()
    unshared = Tab.open(admin_client, part.upload.get_absolute_url())
    assert f'href="/runs/{part.run_id_as_draft}/"' in unshared.html
    shared = unshared.click("Make a link")
    link = BeautifulSoup(shared.html, "html.parser").select_one("#share-link").text
    assert "You see it through a private link." in client.get(link).text

    assert "The link no longer works." in shared.click("Revoke the link").text
    assert "it has been revoked" in client.get(link).text
    # Going back and sending the first form again does not share the draft again.
    assert "had already been sent" in unshared.click("Make a link").text
    assert not ShareLink.objects.exists()
    assert SiteState.current_data_version() == version


def test_a_script_makes_one_link_and_a_new_one_after_revoking_it(folder, client):
    owner = submitter()
    route = link_route(draft_of(owner, folder))
    script = script_of(owner)
    assert script.get(route).status_code == 404
    first = script.post(route).json()
    assert script.post(route).json() == script.get(route).json() == first
    assert client.get(f"/api/v1/runs/{first['run']}/").json()["draft"] is True
    assert [script.delete(route).status_code for _ in range(2)] == [204, 204]
    second = script.post(route).json()
    assert (client.get(first["page"]).status_code, client.get(second["page"]).status_code) == (404, 200)


@pytest.mark.parametrize(
    ("viewer", "making_status", "may_revoke"),
    [
        ("owner", 200, True),
        ("teammate", 200, True),
        ("another team", 404, False),
        ("staff", 400, True),
        ("public", 401, False),
    ],
)
def test_only_its_team_shares_a_draft_and_staff_may_revoke(folder, viewer, making_status, may_revoke):
    owner = submitter()
    part = draft_of(owner, folder)
    browser = browsers_around(owner)[viewer]
    form_route = f"/drafts/{part.pk}/link/"
    browser.post(form_route, {"action": "share"})
    assert ShareLink.objects.exists() == (making_status == 200)
    assert browser.post(link_route(part)).status_code == making_status

    ShareLink.objects.get_or_create(part=part)
    assert (browser.get(link_route(part)).status_code == 200) == may_revoke
    browser.post(form_route, {"action": "revoke"})
    assert ShareLink.objects.exists() != may_revoke
    assert (browser.delete(link_route(part)).status_code == 204) == may_revoke


def test_a_link_never_opens_a_staff_only_board(folder, script, client):
    site.board("hidden", [GRON], public=False)
    part = draft_of(None, folder, board="hidden")
    assert "public board" in script.post(link_route(part)).json()["detail"]
    # A draft can be moved to such a board after it was shared.
    link_id = link_id_of(part)
    assert client.get(f"/runs/{link_id}/").status_code == 404
    publish_parts(part.upload)
    assert client.get(f"/runs/{link_id}/").status_code == 404


def test_a_link_ends_with_its_upload(folder, client):
    part = draft_of(None, folder)
    link_id = link_id_of(part)
    discard(part.upload)
    assert client.get(f"/runs/{link_id}/").status_code == 404


@pytest.mark.parametrize("colon", [":", "%3A", "%253A"])
def test_the_log_hides_a_link_s_secret(colon):
    secret = ShareLink().secret
    line = Formatter().format(logging.makeLogRecord({"msg": f"GET /runs/link{colon}{secret}/tasks/"}))
    assert secret not in line
    assert "/tasks/" in line

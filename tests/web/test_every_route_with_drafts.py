"""Walks every route that reads, as each kind of viewer, while a team has a draft."""

import jsonschema
import pytest

from leaderboard.models import SiteState
from leaderboard.teams.share_links import revoke_link
from tests.support import site
from tests.support.drafts import browsers_around, draft_of, full_run_folder, link_id_of, publish
from tests.support.real import GRON
from tests.support.routes import GENERAL, READS, SOLUTIONS, address, with_nulls
from tests.support.teams import submitter

pytestmark = pytest.mark.django_db

MODEL = "Unreleased"
ALL_ROUTES = (*READS, *SOLUTIONS, *GENERAL)
ROUTES_OF_A_RUN = [
    *SOLUTIONS,
    *(name for name, arguments in READS.items() if "run" in arguments or "compare" in name),
]
ROUTES_THAT_ADD_DRAFTS = [
    *("home", "board", "board-csv", "board-markdown", "board-latex", "api:standings"),
    *("selection", "selection-markdown", "selection-latex", "api:selection"),
]
ROUTES_THAT_SHOW_DRAFTS = ROUTES_OF_A_RUN + ROUTES_THAT_ADD_DRAFTS


@pytest.fixture
def owner(tmp_path):
    site.board("small", [GRON])
    site.imported(full_run_folder(tmp_path / "run"))
    site.work()
    return submitter()


def add_draft(owner, tmp_path):
    return draft_of(owner, full_run_folder(tmp_path / "hidden-id", model=MODEL, failing=7))


def ask(browser, name, run_id):
    """Asks the route for the run in every way in which an address can name one."""
    return browser.get(f"{address(name, run_id, board='small')}&draft={run_id}")


@pytest.mark.parametrize("viewer", ["owner", "teammate", "another team", "link's holder", "staff", "public"])
def test_every_route_shows_a_draft_to_exactly_those_who_may_see_it(owner, tmp_path, viewer):
    part = add_draft(owner, tmp_path)
    link_id = link_id_of(part)
    browser = browsers_around(owner)[viewer]
    run_id = link_id if viewer == "link's holder" else part.run_id_as_draft
    may_see = viewer not in ("another team", "public")
    for name in ALL_ROUTES:
        response = ask(browser, name, run_id)
        content = site.content_of(response)
        assert "no-store" in response["Cache-Control"], name
        assert "noindex" in response["X-Robots-Tag"], name
        assert not response.has_header("ETag"), name
        assert "private@example.org" not in content, name
        if name in ROUTES_THAT_SHOW_DRAFTS:
            assert response.status_code == (200 if may_see else 404), name
        if name in ROUTES_THAT_ADD_DRAFTS and may_see:
            assert MODEL in content, name
        if name not in ROUTES_THAT_SHOW_DRAFTS or not may_see:
            assert MODEL not in content, name
            assert "hidden-id" not in content, name
        if viewer == "link's holder":
            assert response["Referrer-Policy"] == "no-referrer", name
            assert part.run_id_as_draft not in content
            assert "/upload/" + str(part.upload_id) not in content, name
            if "attachment" in response.get("Content-Disposition", ""):
                assert link_id.removeprefix("link:") not in content + response["Content-Disposition"], name
        else:
            assert link_id.removeprefix("link:") not in content, name


def test_another_teams_draft_answers_as_one_that_does_not_exist(owner, tmp_path):
    rival = browsers_around(owner)["another team"]
    part = add_draft(owner, tmp_path)
    run_id = part.run_id_as_draft

    def answers():
        return {name: ask(rival, name, run_id).text for name in ROUTES_THAT_SHOW_DRAFTS}

    while_it_exists = answers()
    assert "Did you mean" not in rival.get("/runs/hidden-i/").text
    part.upload.delete()
    assert answers() == while_it_exists


def test_public_answers_are_byte_for_byte_the_same_while_a_draft_is_seen_and_shared(owner, tmp_path, client):
    def public_answers():
        responses = {name: client.get(address(name, board="small")) for name in ALL_ROUTES}
        return {
            name: (response.status_code, response.get("ETag"), site.content_of(response))
            for name, response in responses.items()
        }

    before = public_answers()
    version = SiteState.current_data_version()
    link_id = link_id_of(add_draft(owner, tmp_path))
    # The private views come first, so that they would fill the caches if they could.
    site.clear_caches()
    for name in ROUTES_THAT_SHOW_DRAFTS:
        assert ask(client, name, link_id).status_code == 200, name
    assert public_answers() == before
    assert SiteState.current_data_version() == version


def test_a_revoked_link_opens_no_route_that_it_opened_before(owner, tmp_path, client):
    part = add_draft(owner, tmp_path)
    link_id = link_id_of(part)
    assert {ask(client, name, link_id).status_code for name in ROUTES_THAT_SHOW_DRAFTS} == {200}
    revoke_link(owner, part.pk)
    assert {ask(client, name, link_id).status_code for name in ROUTES_THAT_SHOW_DRAFTS} == {404}


def test_every_address_of_a_draft_leads_on_to_the_published_run(owner, tmp_path, client):
    part = add_draft(owner, tmp_path)
    link_id = link_id_of(part)
    publish(part)
    for name in ROUTES_THAT_SHOW_DRAFTS:
        response = client.get(f"{address(name, link_id, board='small')}&draft={link_id}", follow=True)
        # A published run's solutions stay private until an admin opens them.
        assert response.status_code == (404 if name in SOLUTIONS else 200), name
    browsers = browsers_around(owner)
    page = f"/runs/{part.run_id_as_draft}/tasks/{GRON}/?status=failed"
    assert browsers["owner"].get(page)["Location"] == f"/runs/hidden-id/tasks/{GRON}/?status=failed"
    assert browsers["another team"].get(page).status_code == 404


def test_every_answer_about_a_draft_matches_the_schema(owner, tmp_path, client):
    link_id = link_id_of(add_draft(owner, tmp_path))
    schema = with_nulls(client.get("/api/schema/", {"format": "json"}).json())
    for name in (name for name in ROUTES_THAT_SHOW_DRAFTS if "api" in name):
        response = ask(client, name, link_id)
        path = "/" + response.resolver_match.route.replace("<str:", "{").replace(">", "}")
        expected = schema["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        jsonschema.validate(response.json(), expected | {"components": schema["components"]})

"""Staff get the official results with one button, which visitors never see."""

import pytest
from django.contrib.auth.models import AnonymousUser
from django.template.loader import render_to_string

from leaderboard.models import Job
from tests.support import files, site
from tests.support.real import GRON, RUN

BUTTON = "Get the official results"
HEADLINE_PAGE = f"/runs/{RUN}/"


@pytest.fixture(autouse=True)
def registry(settings, tmp_path):
    files.run_folder(tmp_path / "submissions/run", score={GRON: 0.5})
    settings.LEADERBOARD_REGISTRY = str(tmp_path)


def test_the_include_is_empty_for_a_visitor():
    assert render_to_string("staff/sync_button.html", {"user": AnonymousUser()}).strip() == ""


def test_the_registrys_address_wraps_at_its_separators(admin_client, settings):
    settings.LEADERBOARD_REGISTRY = "https://example.org/registry"
    for address in (HEADLINE_PAGE, "/manage/sync/"):
        assert "https://<wbr>example.<wbr>org/<wbr>registry" in admin_client.get(address).text


def test_the_button_never_reaches_a_cached_page(admin_client, page):
    for _ in range(2):
        assert BUTTON in admin_client.get(HEADLINE_PAGE).text
        assert BUTTON not in page(HEADLINE_PAGE)
    assert not Job.objects.exists()


def test_the_button_shows_progress_and_then_leads_back(admin_client):
    address = f"/manage/sync/?next={HEADLINE_PAGE}"
    assert f'action="{address}"' in admin_client.get(HEADLINE_PAGE).text
    for token in ("first tab", "first tab", "second tab"):
        assert "data-progress" in admin_client.post(address, {"form_token": token}, follow=True).text
    assert Job.objects.count() == 1
    assert "on their way" in admin_client.get(HEADLINE_PAGE).text

    site.work()
    assert f'<a href="{HEADLINE_PAGE}">See the results</a>' in admin_client.get(address).text
    assert "The last sync" in admin_client.get(HEADLINE_PAGE).text


@pytest.mark.parametrize("address", ["https://example.org/", "//example.org/", "javascript:alert(1)", ""])
def test_the_way_back_stays_on_the_site(admin_client, address):
    admin_client.post("/manage/sync/")
    site.work()
    assert '<a href="/">See the results</a>' in admin_client.get("/manage/sync/", {"next": address}).text


def test_a_failure_is_told_and_is_not_tried_again(admin_client, settings, tmp_path):
    settings.LEADERBOARD_REGISTRY = str(tmp_path / "missing")
    admin_client.post("/manage/sync/")
    site.work()
    assert Job.objects.get().attempts == 1
    assert "is neither a folder nor a git URL" in admin_client.get("/manage/sync/").text
    html = admin_client.get(HEADLINE_PAGE).text
    assert "The last try failed" in html
    assert BUTTON in html

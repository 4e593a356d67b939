"""A form from an earlier login fails the CSRF check, and gets a page that says so and leads on."""

import pytest
from bs4 import BeautifulSoup
from django.test import Client

from leaderboard.models import Job, Run
from tests.support.forms import Tab
from tests.support.real import RUN

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("address", "label", "posted_to"),
    [
        (f"/manage/runs/{RUN}/", "Withdraw", f"/manage/runs/{RUN}/"),
        ("/manage/sync/", "Sync now", "/manage/sync/"),
        (f"/admin/leaderboard/run/{RUN}/delete/", "Yes, I’m sure", f"/admin/leaderboard/run/{RUN}/delete/"),
        ("/upload/", "Log out", "/logout/"),
    ],
)
def test_nothing_is_done_and_the_link_leads_to_a_form_that_works(
    admin_user, settings, address, label, posted_to
):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(admin_user)
    old_values = Tab.open(browser, address).values(label)
    # Each login sets a new secret.
    browser.cookies[settings.CSRF_COOKIE_NAME] = "a" * 32

    refusal = browser.post(posted_to, old_values | {"reason": "Why."})
    assert refusal.status_code == 403
    content = BeautifulSoup(refusal.text, "html.parser").main
    assert content.h1.text == "Nothing was done"
    assert Run.objects.filter(pk=RUN, withdrawn=False).exists()
    assert not Job.objects.exists()

    assert content.a["href"] == address
    new_values = Tab.open(browser, address).values(label)
    assert browser.post(posted_to, new_values | {"reason": "Why."}).status_code == 302

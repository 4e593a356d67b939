"""A submitter logs in, and looks after their password and tokens."""

import re

import pytest
from knox.models import AuthToken

from leaderboard.actions.tokens import create_token
from tests.support.forms import Tab
from tests.support.teams import browser_of, submitter

pytestmark = pytest.mark.django_db

PASSWORD = "a long and unusual password"


@pytest.fixture
def member():
    user = submitter()
    user.set_password(PASSWORD)
    user.save()
    return user


def test_logging_in_leads_back_to_the_page_and_logging_out_to_the_ranking(client, member):
    login = Tab.open(client, "/account/")
    assert "correct username and password" in login.click("Log in", username="member", password="x").text
    account = login.click("Log in", username="member", password=PASSWORD)
    assert account.address == "/account/"
    assert "Snapshots" not in account.text
    assert account.click("Log out").address == "/"
    assert client.get("/account/")["Location"] == "/login/?next=/account/"


def test_failed_logins_lock_out(client, member):
    attempts = [client.post("/login/", {"username": "member", "password": "x"}) for _ in range(5)]
    assert [response.status_code for response in attempts] == [200] * 4 + [429]


def test_changing_the_password(member):
    form = Tab.open(browser_of(member), "/account/password/")
    new_password = dict.fromkeys(["new_password1", "new_password2"], "another unusual password")
    assert "incorrectly" in form.click("Change the password", old_password="x", **new_password).text
    assert "has been changed" in form.click("Change the password", old_password=PASSWORD, **new_password).text
    member.refresh_from_db()
    assert member.check_password("another unusual password")


def test_a_token_is_shown_once_and_can_be_revoked(client, member):
    def status_with(token):
        return client.get("/api/v1/boards/", headers={"Authorization": f"Token {token}"}).status_code

    account = Tab.open(browser_of(member), "/account/")
    token = re.search(r'id="new-token">(\w+)', account.click("Make a token").html)[1]
    assert status_with(token) == 200

    repeated = account.click("Make a token")
    assert token not in repeated.html
    assert AuthToken.objects.count() == 1
    assert "You have no token" in repeated.click("Revoke").text
    assert status_with(token) == 401


def test_nobody_sees_or_revokes_a_teammates_token(member):
    _, token = create_token(submitter("teammate").username)
    response = browser_of(member).post("/account/", {"revoke": token[:15]}, follow=True)
    assert token[:8] not in response.text
    assert AuthToken.objects.count() == 1


def test_the_number_of_tokens_is_limited(member):
    for _ in range(20):
        create_token("member")
    assert "Revoke one first" in Tab.open(browser_of(member), "/account/").click("Make a token").text
    assert AuthToken.objects.count() == 20

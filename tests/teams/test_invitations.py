"""An admin invites a person, who chooses a password."""

import logging
import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.test import Client

from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Membership, Team, Upload
from leaderboard.project.logs import Formatter
from leaderboard.teams.invitations import invite
from tests.support import site
from tests.support.forms import Tab
from tests.support.teams import script_of, submitter

pytestmark = pytest.mark.django_db

PASSWORD = "a long and unusual password"


def accept(client, link):
    form = Tab.open(client, link)
    address = form.address
    values = form.values("Set the password") | {"new_password1": PASSWORD, "new_password2": PASSWORD}
    return client.post(address, values)


def works(link):
    return Client().get(link, follow=True).status_code == 200


def test_the_commands_link_logs_the_person_in_and_works_once(client, settings):
    settings.LEADERBOARD_URL = "https://example.org"
    link = site.command("invite", "member", "--team=Example Lab").strip()
    path = link.removeprefix("https://example.org")
    assert path.startswith("/invitations/")

    assert accept(client, path)["Location"] == "/upload/"
    assert "Example Lab" in Tab.open(client, "/account/").text
    assert not User.objects.get(username="member").is_staff
    refusal = Client().get(path, follow=True)
    assert (refusal.status_code, "no longer works" in refusal.text) == (404, True)
    # Its owner, who goes back to it, is simply let in.
    assert client.get(path)["Location"] == "/upload/"


@pytest.mark.parametrize(("days", "is_valid"), [(6, True), (8, False)])
def test_a_link_expires(monkeypatch, days, is_valid):
    link = invite("member").path
    later = default_token_generator._now() + timedelta(days=days)
    monkeypatch.setattr(default_token_generator, "_now", lambda: later)
    assert works(link) is is_valid


def test_inviting_again_ends_the_old_password_and_link(client):
    unused_link = invite("member", "Example Lab").path
    accept(client, invite("member").path)
    assert not works(unused_link)

    invitation = invite("MEMBER")
    assert invitation.team.name == "Example Lab"
    assert not User.objects.get(username="member").check_password(PASSWORD)
    assert works(invitation.path)


def test_a_link_ends_when_its_person_leaves_the_team_or_joins_the_staff():
    removed, promoted = invite("removed"), invite("promoted")
    Membership.objects.filter(user=removed.user).delete()
    User.objects.filter(pk=promoted.user.pk).update(is_staff=True)
    assert not works(removed.path)
    assert not works(promoted.path)


def test_a_team_is_found_by_its_name_or_its_slug_and_new_ones_get_distinct_slugs():
    names = ["Example Lab", "example LAB", "example-lab", "Example Lab!", "实验室", "研究所"]
    slugs = [invite(f"member{number}", name).team.slug for number, name in enumerate(names)]
    assert slugs == ["example-lab"] * 3 + ["example-lab-2", "team", "team-2"]


@pytest.mark.parametrize(
    ("username", "team", "cause"),
    [
        ("Admin", "", "is an admin"),
        ("two words", "", "no spaces"),
        ("", "", "no spaces"),
        ("member", "Other Lab", "is in the team Example Lab"),
        ("example-lab", "", "already a team called Example Lab"),
        ("newcomer", "x" * 201, "at most 200"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(admin_user, username, team, cause):
    submitter()
    users_before = list(User.objects.values())
    with pytest.raises(LeaderboardError, match=cause):
        invite(username, team)
    assert list(User.objects.values()) == users_before
    assert Team.objects.count() == 1


def test_the_page_shows_the_link_once_and_a_double_click_keeps_it_valid(admin_client):
    form = Tab.open(admin_client, "/manage/teams/")
    shown = form.click("Invite", username="member", team="<b>Lab</b>")
    link = re.search(r'id="invitation-link">([^<]+)', shown.html)[1]
    assert "<b>Lab</b>" not in shown.html

    repeated = form.click("Invite", username="member", team="<b>Lab</b>")
    assert "already invited member" in repeated.text
    assert "member (invited)" in repeated.text
    assert link not in repeated.html
    assert works(link)
    assert "is an admin" in repeated.click("Invite", username="admin").text


def test_a_link_is_kept_out_of_the_log():
    path = invite("member").path
    line = Formatter().format(logging.makeLogRecord({"msg": f"GET {path}", "fields": {"path": path}}))
    assert path.split("/")[3] not in line


def test_an_upload_is_seen_by_its_team_and_by_staff(admin_user, client):
    owner, teammate, rival = submitter("owner"), submitter("teammate"), submitter("rival", "Other Lab")
    Upload.objects.create(name="theirs", user=owner, team=Team.objects.of(owner))
    Upload.objects.create(name="the admin's", user=admin_user)
    visitor = client.get("/about/").wsgi_request.user
    viewers = [owner, teammate, rival, User.objects.create(username="no-team"), visitor, admin_user]
    assert [Upload.objects.visible_to(viewer).count() for viewer in viewers] == [1, 1, 0, 0, 0, 2]


def test_a_former_members_tokens_do_not_open_the_next_team_of_the_account():
    script = script_of(submitter("alex"))
    invite("alex")
    assert script.get("/api/v1/uploads/").status_code == 200
    Membership.objects.all().delete()
    invite("alex", "Other Lab")
    assert script.get("/api/v1/uploads/").status_code == 401

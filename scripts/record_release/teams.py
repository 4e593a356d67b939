"""Gives a site a team, and one of everything that a team can store."""

import re

from scripts.record_release.filling import describe_draft
from scripts.record_release.inputs import OWN_TASKS
from scripts.record_release.site import Client

MEMBER = "member"
_TEAM_NAME = "Example Team"
_TEAM_SLUG = "example-team"
_REQUEST = {
    "time_limit_hours": 6,
    "attempts": 1,
    "custom_prompt": False,
    "internet": False,
    "test_feedback": False,
    "behaviour_only": True,
    "no_internet": True,
    "no_tests": True,
    "consent": True,
}


def invite_team(site, url, password):
    """Invites two people, of whom one accepts. Returns that member's API token."""
    site.run("invite", "invited", "--team", _TEAM_NAME)
    link = site.run("invite", MEMBER, "--team", _TEAM_NAME)
    member = Client(url)
    password_page = member.get(re.search(r"/invitations/\S+", link).group()).headers["Location"]
    member.submit(password_page, {"new_password1": password, "new_password2": password})
    return site.run("create_token", MEMBER).strip()


def allow_evaluating(admin):
    site_quotas = {"uploads": 30, "megabytes": 100, "evaluations": 0, "challenges": 0, "feedback": 5}
    admin.submit("/admin/leaderboard/sitequotas/1/change/", site_quotas)
    team_page = f"/admin/leaderboard/team/{_TEAM_SLUG}/change/"
    # Django makes up the prefix of the fields for the team's own quotas.
    prefix = re.search(r'name="([\w-]*-0)-challenges"', admin.get(team_page).text).group(1)
    team = {"name": _TEAM_NAME, f"{prefix}-evaluations": 3, f"{prefix}-challenges": 4}
    admin.submit_with_hidden_fields(team_page, team)
    board = {"name": "Own", "public": "on", "feedback": "messages"}
    admin.submit("/admin/leaderboard/board/own/change/", board)


def request_publication(api, team, inputs):
    """Leaves one request published, one returned and one waiting. Returns the shared draft that waits."""
    upload, _draft = _upload_and_request(team, inputs / "team-published.tar.gz")
    api.post(f"{upload}publish/")

    _upload, draft = _upload_and_request(team, inputs / "team-returned.tar.gz")
    api.post(f"{draft}return/", reason="The agent's version is missing.")

    upload, draft = _upload_and_request(team, inputs / "team-waiting.tar.gz")
    team.post(f"{draft}link/")
    return describe_draft(api, upload)


def _upload_and_request(team, file):
    """Returns the addresses of the upload and of its draft."""
    upload = team.create("/api/v1/uploads/", file=file)
    [draft_id] = team.wait_for(upload, "ready")["drafts"]
    draft = f"/api/v1/drafts/{draft_id.removeprefix('draft:')}/"
    team.post(f"{draft}request/", **_REQUEST)
    return upload, draft


def use_engine(team, inputs):
    """Has the team get feedback on one solution, and evaluate another."""
    feedback = team.create("/api/v1/feedback/", task=OWN_TASKS[1], file=inputs / "solution.tar.gz")
    evaluation = team.create("/api/v1/evaluations/", file=inputs / "team-evaluated.tar.gz")
    team.wait_for(feedback, "done")
    team.wait_for(evaluation, "done")

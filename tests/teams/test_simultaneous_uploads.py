"""A real server gets more uploads at once than a team's quotas allow."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.support import files, servers
from tests.support.processes import Script, Site

MAKE_TEAMS = """
from leaderboard.actions.tokens import create_token
from leaderboard.models import TeamQuotas
from leaderboard.teams.invitations import invite
for name, limit in [("few", {"uploads": 3}), ("small", {"megabytes": 1})]:
    TeamQuotas.objects.create(team=invite(name).team, **limit)
    print(create_token(name)[1])
"""


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_requests_at_once_cannot_pass_a_quota(database, make_site, tmp_path):
    file = files.write(tmp_path / "run.zip", "x" * 400_000)
    with ExitStack() as stack:
        if database == "sqlite":
            site = make_site()
        else:
            site = Site(tmp_path / "home", DATABASE_URL=stack.enter_context(servers.postgresql()).url)
            site.run("migrate")
        tokens = site.run("shell", "--command", MAKE_TEAMS).stdout.split()[-2:]
        server = stack.enter_context(site.serving("--no-sample", "--no-worker"))

        for token, allowed in zip(tokens, (3, 2), strict=True):
            scripts = [Script(site, server, token=token)] * 8
            with ThreadPoolExecutor(len(scripts)) as pool:
                answers = list(pool.map(lambda script: script.curl("", "--form", f"file=@{file}"), scripts))
            refusals = [answer["detail"] for answer in answers if "id" not in answer]
            assert len(answers) - len(refusals) == allowed
            assert all(refusal.startswith("Your team") for refusal in refusals)
    assert len(list(site.home.glob("**/uploads/*"))) == 5

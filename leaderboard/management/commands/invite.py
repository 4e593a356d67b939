"""The `invite` command makes a person a submitter."""

from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from leaderboard.management.base import SiteCommand
from leaderboard.teams.invitations import invite

# This is where `serve` listens by default.
_LOCAL_URL = "http://127.0.0.1:8000"


class Command(SiteCommand):
    help = "Puts a person in a team, and prints a link at which they choose a password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", metavar="USERNAME")
        parser.add_argument(
            "--team",
            metavar="NAME",
            default="",
            help="the team to join, which is created if need be (default: a team of their own)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        invitation = invite(options["username"], options["team"])
        kind_of_team = "new team" if invitation.team_is_new else "team"
        self.stderr.write(
            f"{invitation.user.username} is in the {kind_of_team} {invitation.team}. Send them this link. "
            f"It works once, until {invitation.expires:%Y-%m-%d %H:%M} UTC."
        )
        self.say((settings.LEADERBOARD_URL or _LOCAL_URL) + invitation.path)

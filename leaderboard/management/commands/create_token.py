"""The `create_token` command makes an API token for a user."""

from typing import Any

from django.core.management.base import CommandParser

from leaderboard.actions.tokens import create_token
from leaderboard.management.base import SiteCommand
from leaderboard.models import Team


class Command(SiteCommand):
    help = "Prints a new API token, alone on standard output. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, **options: Any) -> None:
        user, token = create_token(options["username"])
        if not user.is_staff and Team.objects.of(user) is None:
            self.stderr.write(f"{user.username} is not staff and is in no team, so this token can only read.")
        self.say(token)

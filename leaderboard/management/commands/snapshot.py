"""The `snapshot` command freezes a board's ranking under a name."""

from typing import Any

from django.core.management.base import CommandParser

from leaderboard.actions.snapshots import freeze
from leaderboard.management.base import SiteCommand


class Command(SiteCommand):
    help = "Freezes a board's ranking under a name, for good, so that it can be cited."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", help="letters, digits and . _ -, such as 2026-09-09")
        parser.add_argument("--board", metavar="SLUG", help="default: official")

    def handle(self, *args: Any, **options: Any) -> None:
        snapshot = freeze(options["name"], options["board"])
        self.say(
            f"Froze the board {snapshot.board_slug} as {snapshot.name}, at {snapshot.get_absolute_url()}",
            f"SHA-256: {snapshot.sha256}",
        )
        if snapshot.simulated:
            self.say("Its data is simulated.")
        if snapshot.staff_only:
            self.say("Only staff see it, because only staff see its board.")

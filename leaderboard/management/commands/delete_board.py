"""The `delete_board` command deletes a board."""

from typing import Any

from django.core.management.base import CommandParser

from leaderboard.actions.boards import delete_board
from leaderboard.management.base import SiteCommand
from leaderboard.queries.lookups import UNRESTRICTED_VIEWER, find_board


class Command(SiteCommand):
    help = "Deletes a board for good: a simulated one with its runs, or one that has no runs of its own."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")

    def handle(self, *args: Any, **options: Any) -> None:
        slug = options["slug"]
        delete_board(find_board(UNRESTRICTED_VIEWER, slug))
        self.say(f"Deleted the board {slug}.")

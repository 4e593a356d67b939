"""The `sync_registry` command imports the runs of the official registry."""

from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from leaderboard.importing.registry import sync_registry
from leaderboard.management.base import SiteCommand


class Command(SiteCommand):
    help = "Imports the official registry, or a copy of it. Safe to repeat."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "source", nargs="?", metavar="URL_OR_PATH", help="default: the setting LEADERBOARD_REGISTRY"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        source = str(options["source"] or settings.LEADERBOARD_REGISTRY)
        outcome = sync_registry(source, self.progress)
        self.say(*outcome.lines)

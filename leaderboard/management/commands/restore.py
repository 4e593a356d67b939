from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.maintenance.restore import restore
from leaderboard.management.base import SiteCommand
from leaderboard.management.options import check_exists


class Command(SiteCommand):
    help = "Reads a backup into an empty site."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path)

    def before_setup(self, **options: Any) -> None:
        # Now, because setting up would fill the site.
        check_exists(path := Path(options["path"]))
        restore(path, self.progress)

    def handle(self, *args: Any, **options: Any) -> None:
        self.say(f"Restored {options['path']}.")

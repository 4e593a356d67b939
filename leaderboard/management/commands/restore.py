"""The `restore` command fills an empty site from a backup."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.core.errors import HOW_TO_REPAIR
from leaderboard.maintenance.file_check import check_files
from leaderboard.maintenance.restore import restore
from leaderboard.management.base import SiteCommand
from leaderboard.management.options import check_path_exists


class Command(SiteCommand):
    help = "Reads a backup into an empty site."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path)

    def before_setup(self, **options: Any) -> None:
        # The restore happens here because it needs an empty site, which setting up would fill.
        path = Path(options["path"])
        check_path_exists(path)
        restore(path, self.progress)

    def handle(self, *args: Any, **options: Any) -> None:
        self.say(f"Restored {options['path']}.")
        # A backup that was made while a stored file was lost does not have that file.
        losses = check_files(self.progress).losses
        self.warn(losses)
        if losses:
            self.say(HOW_TO_REPAIR)

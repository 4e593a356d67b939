"""The `backup` command writes the whole site to one archive."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.core.display import plural, size
from leaderboard.core.errors import HOW_TO_REPAIR, LeaderboardError
from leaderboard.maintenance.backup import write_backup
from leaderboard.management.base import SiteCommand


class Command(SiteCommand):
    help = "Writes the database and the stored files to one .zip. The site can keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="the .zip to write, which must not exist yet")

    def handle(self, *args: Any, **options: Any) -> None:
        path = Path(options["path"])
        lost_file_messages = write_backup(path, self.progress)
        self.say(*lost_file_messages, f"Wrote {path} ({size(path.stat().st_size)}).")
        if lost_file_messages:
            lost_count = len(lost_file_messages)
            raise LeaderboardError(
                f"It lacks {plural(lost_count, 'stored file')}, named above, and has all the rest. "
                f"{HOW_TO_REPAIR} If something was deleted during the backup, just back up again."
            )

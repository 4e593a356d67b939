"""The `check_files` command checks each stored file against its hash."""

from typing import Any

from django.core.management.base import CommandParser

from leaderboard.core.display import plural
from leaderboard.core.errors import HOW_TO_REPAIR, LeaderboardError
from leaderboard.maintenance.file_check import check_files
from leaderboard.maintenance.unused_files import collect_unused_files
from leaderboard.management.base import SiteCommand


class Command(SiteCommand):
    help = "Names the run and the path of each stored file that is missing or damaged."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--collect", action="store_true", help="also delete unused files now, as workers do once a day"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["collect"]:
            self.say(f"Deleted {plural(collect_unused_files(), 'unused file')}.")
        file_check = check_files(self.progress)
        self.say(*file_check.losses)
        checked_count_text = f"Checked {plural(file_check.file_count, 'file')}"
        if file_check.losses:
            raise LeaderboardError(
                f"{checked_count_text}: {len(file_check.losses):,} missing or damaged. {HOW_TO_REPAIR}"
            )
        self.say(f"{checked_count_text}: none is missing or damaged.")

from typing import Any

from leaderboard.core.display import plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.maintenance.score_check import rederive
from leaderboard.management.base import SiteCommand


class Command(SiteCommand):
    help = "Derives every score again from the stored files, and reports any difference. It changes nothing."

    def handle(self, *args: Any, **options: Any) -> None:
        found = rederive(self.progress)
        self.say(*found.differences)
        summary = (
            f"Checked {plural(found.revisions, 'revision')}: {plural(len(found.differences), 'difference')}."
        )
        if found.differences:
            raise LeaderboardError(summary)
        self.say(summary)

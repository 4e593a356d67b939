"""The `check_scores` command compares the stored scores with the stored files."""

from typing import Any

from leaderboard.core.display import plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.maintenance.score_check import check_scores
from leaderboard.management.base import SiteCommand


class Command(SiteCommand):
    help = "Derives every score again from the stored files, and reports any difference. It changes nothing."

    def handle(self, *args: Any, **options: Any) -> None:
        score_check = check_scores(self.progress)
        self.say(*score_check.unchecked, *score_check.differences)
        revisions = plural(score_check.revision_count, "revision")
        differences = plural(len(score_check.differences), "difference")
        summary = f"Checked {revisions}: {differences}."
        if score_check.differences:
            raise LeaderboardError(summary)
        self.say(summary)

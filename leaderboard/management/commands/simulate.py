"""The `simulate` command fills a board with invented runs."""

from typing import Any

from django.core.management.base import CommandParser

from leaderboard.core.display import plural
from leaderboard.importing.simulation import SAMPLE_RUN_COUNT, count_taken_ids, simulate
from leaderboard.management.base import SiteCommand, whole_number
from leaderboard.models.boards import SAMPLE_BOARD_SLUG


class Command(SiteCommand):
    help = "Invents runs, on a board that is labelled as simulated. The same seed gives the same runs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--runs", type=whole_number, default=SAMPLE_RUN_COUNT, help="default: %(default)s"
        )
        parser.add_argument(
            "--seed",
            type=whole_number,
            default=0,
            help="the random seed (default: %(default)s, which gives the sample board's runs)",
        )
        parser.add_argument(
            "--board",
            default=SAMPLE_BOARD_SLUG,
            metavar="SLUG",
            help="the simulated board for the runs, which is created if need be (default: %(default)s)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        board_slug = options["board"]
        existing_count = count_taken_ids(options["runs"], options["seed"], board_slug)
        new_run_ids = simulate(options["runs"], options["seed"], board_slug, self.progress)
        self.say(f"Made {plural(len(new_run_ids), 'simulated run')} on the board {board_slug}.")
        if existing_count:
            self.say(
                f"{existing_count:,} of this seed's runs were already there. Another --seed gives others."
            )
        skipped_run_count = options["runs"] - existing_count - len(new_run_ids)
        if skipped_run_count:
            self.say(
                f"Skipped {plural(skipped_run_count, 'run')} that by chance attempted none of the tasks."
            )

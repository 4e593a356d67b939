"""The `setup` command brings a new or upgraded site up to date."""

from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from leaderboard.maintenance.setup import ADMIN, create_first_admin, set_up
from leaderboard.management.base import SiteCommand
from leaderboard.models.boards import SAMPLE_BOARD_SLUG, Board


class Command(SiteCommand):
    help = "Migrates, loads the tasks, the official ranking and the sample board, and makes the first admin."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--no-sample",
            action="store_true",
            help="do not create the sample board of simulated runs, now or at any later start",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        set_up(sample=not options["no_sample"], progress=self.progress)
        self.say(f"The site's home folder is {settings.LEADERBOARD_HOME}")
        if options["no_sample"] and Board.objects.filter(pk=SAMPLE_BOARD_SLUG).exists():
            self.say(f"The sample board was made earlier. `delete_board {SAMPLE_BOARD_SLUG}` removes it.")
        password = create_first_admin()
        if password:
            self._show_first_admin(password)

    def _show_first_admin(self, password: str) -> None:
        self.say(f"Admin user: {ADMIN}")
        if settings.LEADERBOARD_ADMIN_PASSWORD:
            self.say("Its password is the one in LEADERBOARD_ADMIN_PASSWORD.")
        else:
            self.say(
                f"Password: {password}", "It is shown only this once. `changepassword admin` sets another."
            )

"""The `serve` command runs the whole site on one machine."""

import os
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection

from leaderboard.management.address import available_address
from leaderboard.management.background_sync import sync_in_background, sync_notes
from leaderboard.management.base import whole_number
from leaderboard.management.commands import setup
from leaderboard.management.server import supervise
from leaderboard.queries.service_checks import service_problems


class Command(setup.Command):
    help = "Sets up, then runs the site and a worker until Ctrl-C."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--bind", default="127.0.0.1:8000", metavar="HOST:PORT", help="default: %(default)s"
        )
        parser.add_argument(
            "--processes",
            type=whole_number,
            default=1,
            help="how many web server processes to run (default: %(default)s)",
        )
        parser.add_argument("--no-worker", action="store_true", help="leave jobs to a separate `worker`")
        parser.add_argument(
            "--sync", action="store_true", help="get the official results from the registry in the background"
        )

    def before_setup(self, **options: Any) -> None:
        self.address = available_address(options["bind"])

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        self.warn(service_problems())
        site_url = settings.LEADERBOARD_URL or self.address.url
        with_workers = not options["no_worker"]
        self.sync_notes = sync_notes(site_url, sync_requested=options["sync"], with_workers=with_workers)
        if options["sync"]:
            sync_in_background(self.say)
        # From here on this process only watches its children, so it needs no database connection.
        connection.close()
        environment = os.environ | {"LEADERBOARD_URL": site_url}
        supervise(
            self.address,
            web_processes=max(options["processes"], 1),
            with_workers=with_workers,
            environment=environment,
            on_ready=self._show_addresses,
        )
        self.say("Stopped.")

    def _show_addresses(self) -> None:
        self.say(f"The leaderboard is at {self.address.url}/ (Ctrl-C stops it)")
        if settings.LEADERBOARD_URL:
            self.say(f"Its public address is {settings.LEADERBOARD_URL}/")
        elif self.address.is_on_all_interfaces:
            self.say("For other machines to reach it, set LEADERBOARD_URL to the address that they will use.")
        # The notes on syncing contain URLs, so they are held back until the site is ready. A script that
        # starts `serve` may take the first URL in the output as the sign that it can connect.
        self.say(*self.sync_notes)

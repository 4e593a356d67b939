"""Defines SiteCommand, the base class of all the project's commands."""

import sys
from argparse import ArgumentTypeError
from collections.abc import Iterable
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from leaderboard.core.errors import LeaderboardError, reporting_storage_faults
from leaderboard.core.names import printable
from leaderboard.maintenance.setup import bring_site_up_to_date
from leaderboard.management.progress import TerminalProgress

# Any number of this many digits fits in a database's 64-bit integer.
_MAX_DIGITS = 18


def whole_number(text: str) -> int:
    """Parses a command-line argument as an integer of 0 or more. It is meant as argparse's `type`."""
    if not (text.isascii() and text.isdigit() and len(text) <= _MAX_DIGITS):
        raise ArgumentTypeError(f"{text!r} should be a whole number, 0 or more")
    return int(text)


class SiteCommand(BaseCommand):
    """Sets the site up if need be, and turns our errors into a message and a non-zero exit status."""

    # Django's checks load every page's code, which would slow the start of each command.
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {"--settings", "--pythonpath", "--version", "--force-color", "--no-color"}

    def execute(self, *args: Any, **options: Any) -> str | None:
        progress_stream = options.get("stderr") or sys.stderr
        self.progress = TerminalProgress(progress_stream, enabled=options["verbosity"] > 0)
        try:
            with reporting_storage_faults("The site's storage failed"):
                self.before_setup(**options)
                bring_site_up_to_date(self.progress)
                return super().execute(*args, **options)
        except LeaderboardError as error:
            raise CommandError(_error_text(error)) from None
        finally:
            self.progress.close()

    def before_setup(self, **options: Any) -> None:
        """A command overrides this to act before the site is set up, such as to refuse a bad path at once."""

    def say(self, *lines: str, keep_progress_bar: bool = False) -> None:
        """Prints the lines and ends the progress bar. With `keep_progress_bar`, the bar stays below them."""
        if not keep_progress_bar:
            self.progress.close()
        with self.progress.paused():
            for line in lines:
                self.stdout.write(printable(line))
            self.stdout.flush()

    def warn(self, warnings: Iterable[str]) -> None:
        self.say(*(f"Warning: {warning}" for warning in warnings))


def _error_text(error: LeaderboardError) -> str:
    messages = [printable(message) for message in error.messages]
    if len(messages) == 1:
        return messages[0]
    bullets = [f"- {message}" for message in messages]
    return "\n".join([f"{len(messages)} problems:", *bullets])

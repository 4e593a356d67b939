import sys
from argparse import ArgumentTypeError
from collections.abc import Iterable
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from leaderboard.core.errors import LeaderboardError, reporting_storage_faults
from leaderboard.core.names import printable
from leaderboard.maintenance.setup import prepare
from leaderboard.management.progress import TerminalProgress


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise ArgumentTypeError(f"{text!r} should be a whole number, 0 or more")
    return int(text)


class SiteCommand(BaseCommand):
    """Sets the site up if need be, and turns our errors into a message and a non-zero exit."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {"--settings", "--pythonpath", "--version", "--force-color", "--no-color"}

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.progress = TerminalProgress(options.get("stderr") or sys.stderr, shown=options["verbosity"] > 0)
        try:
            with reporting_storage_faults("The site's storage failed"):
                self.before_setup(**options)
                prepare(self.progress)
                return super().execute(*args, **options)
        except LeaderboardError as error:
            problems = list(map(printable, error.messages))
            listed = "".join(f"\n- {problem}" for problem in problems)
            raise CommandError(
                problems[0] if len(problems) == 1 else f"{len(problems)} problems:{listed}"
            ) from None
        finally:
            self.progress.close()

    def before_setup(self, **options: Any) -> None:
        """For checks that should fail at once."""

    def say(self, *lines: str, over_progress: bool = False) -> None:
        if not over_progress:
            self.progress.close()
        with self.progress.paused():
            for line in lines:
                self.stdout.write(printable(line))
            self.stdout.flush()

    def warn(self, warnings: Iterable[str]) -> None:
        self.say(*(f"Warning: {warning}" for warning in warnings))

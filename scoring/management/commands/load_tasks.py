"""Adds `--calibrate` to the leaderboard's `load_tasks` command. Only that flag needs Docker."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.core.errors import LeaderboardError
from leaderboard.importing.catalogue import LoadedTasks
from leaderboard.management.base import whole_number
from leaderboard.management.commands import load_tasks
from leaderboard.models import Board
from scoring.management.sigterm import interrupting_on_sigterm

_DEFAULT_REPEATS = 3
# A flaky test is one that passes in one repeat and fails in another, so it takes two repeats to spot one.
_MIN_REPEATS = 2


class Command(load_tasks.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--calibrate",
            action="store_true",
            help="first write each task's tests.json, by running its tests in Docker",
        )
        parser.add_argument(
            "--repeats",
            type=whole_number,
            metavar="N",
            help=f"with --calibrate: how many times to test the original (default: {_DEFAULT_REPEATS})",
        )
        parser.add_argument(
            "--network", action="store_true", help="with --calibrate: let the tests use the network"
        )

    def before_setup(self, **options: Any) -> None:
        repeats = options["repeats"]
        if not options["calibrate"] and (options["network"] or repeats is not None):
            raise LeaderboardError("--repeats and --network need --calibrate.")
        if options["calibrate"] and not options["path"]:
            raise LeaderboardError("--calibrate needs a folder of tasks.")
        if repeats is not None and repeats < _MIN_REPEATS:
            raise LeaderboardError(
                f"--repeats must be at least {_MIN_REPEATS}, to show which tests are flaky."
            )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["calibrate"] and load_tasks.has_official_task(Path(options["path"])):
            raise LeaderboardError("--calibrate is for your own tasks, and this folder has an official one.")
        super().handle(*args, **options)

    def load_with_board(self, folder: Path, board: Board, options: dict[str, Any]) -> LoadedTasks:
        if not options["calibrate"]:
            return super().load_with_board(folder, board, options)
        # This import is here so that loading without the flag never loads the Docker SDK.
        from scoring.actions.calibrating import calibrate_and_load

        with interrupting_on_sigterm():
            loaded, report = calibrate_and_load(
                folder,
                board,
                repeats=options["repeats"] or _DEFAULT_REPEATS,
                network=options["network"],
                progress=self.progress,
            )
        self.say(*report)
        return loaded

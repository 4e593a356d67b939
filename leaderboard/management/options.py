"""Holds what several commands share: the command-line flags for a new run, and the check of a path."""

from pathlib import Path

from django.core.management.base import CommandParser

from leaderboard.core.errors import LeaderboardError


def add_run_options(parser: CommandParser) -> None:
    """Adds the flags for a new run's id, configuration and board, for `import_results` and `evaluate`."""
    parser.add_argument("--id", help="the run's id (default: its submission_id, else a slug of its model)")
    for flag in ("--model", "--provider", "--agent", "--submitter"):
        parser.add_argument(flag)
    parser.add_argument("--effort", help="default: from the end of the model's name, such as (high)")
    parser.add_argument(
        "--configuration", metavar="SLUG", help="group the run with this configuration's runs"
    )
    parser.add_argument("--board", metavar="SLUG", help="default: official")
    parser.add_argument("--replace", action="store_true", help="replace the results that this id has")


def check_path_exists(path: Path) -> None:
    """Refuses a path that is neither a folder nor an ordinary file."""
    if not path.is_dir() and not path.is_file():
        raise LeaderboardError(f"There is no file or folder {path}.")

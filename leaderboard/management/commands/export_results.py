import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.registry_entry import zipped
from leaderboard.management.base import SiteCommand
from leaderboard.queries.exports import board_export, run_export
from leaderboard.queries.lookups import OPERATOR, find_board, find_run


class Command(SiteCommand):
    help = "Writes a run as a registry entry, or a board as the registry's leaderboard.json."

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("run", nargs="?", metavar="RUN_ID")
        what.add_argument("--board", metavar="SLUG")
        parser.add_argument(
            "-o",
            "--output",
            type=Path,
            help="for a run, a new folder, .zip or .tar.gz (default: its id); for a board, a file",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        output = options["output"]
        if options["board"]:
            document = json.dumps(board_export(find_board(OPERATOR, options["board"])), indent=2)
            if output is None:
                self.stdout.write(document)
                return
            _write(output, document.encode())
        else:
            run, _ = find_run(OPERATOR, options["run"])
            output, files = output or Path(run.id), run_export(run)
            _write(output, zipped(run.id, files) if output.suffix.lower() == ".zip" else files)
        self.say(f"Wrote {output}")


def _write(target: Path, content: bytes | dict[str, bytes]) -> None:
    """Whole or not at all, and never over something that is there."""
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise LeaderboardError(f"{target} already exists. Name a new place with --output.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent) as scratch:
            staged = Path(scratch, "export")
            for name, data in ({"": content} if isinstance(content, bytes) else content).items():
                (staged / name).parent.mkdir(parents=True, exist_ok=True)
                (staged / name).write_bytes(data)
            if staged.is_dir() and target.name.lower().endswith((".tar.gz", ".tgz")):
                staged = Path(shutil.make_archive(str(staged), "gztar", staged))
            staged.replace(target)
    except OSError as error:
        raise LeaderboardError(f"{target} could not be written: {error.strerror}.") from None

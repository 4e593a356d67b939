"""The `export_results` command writes a run or a board in the registry's formats."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.registry_entry import zip_files
from leaderboard.maintenance.file_errors import reporting_file_errors
from leaderboard.management.base import SiteCommand
from leaderboard.queries.exports import board_export, run_export
from leaderboard.queries.lookups import UNRESTRICTED_VIEWER, find_board, find_run_by_any_id


class Command(SiteCommand):
    help = "Writes a run as a registry entry, or a board as the registry's leaderboard.json."

    def add_arguments(self, parser: CommandParser) -> None:
        run_or_board = parser.add_mutually_exclusive_group(required=True)
        run_or_board.add_argument("run", nargs="?", metavar="RUN_ID")
        run_or_board.add_argument("--board", metavar="SLUG")
        parser.add_argument(
            "-o",
            "--output",
            type=Path,
            help=(
                "where to write: for a run, a new folder, .zip or .tar.gz (default: a folder named after its "
                "id); for a board, a new file (default: standard output)"
            ),
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["board"]:
            self._export_board(options["board"], options["output"])
        else:
            self._export_run(options["run"], options["output"])

    def _export_board(self, slug: str, output: Path | None) -> None:
        document = json.dumps(board_export(find_board(UNRESTRICTED_VIEWER, slug)), indent=2)
        if output is None:
            self.stdout.write(document)
            return
        with _staging(output) as staged_path:
            staged_path.write_bytes(document.encode())
        self.say(f"Wrote {output}")

    def _export_run(self, run_id: str, output: Path | None) -> None:
        run = find_run_by_any_id(UNRESTRICTED_VIEWER, run_id)
        output = output or Path(run.id)
        files = run_export(run)
        with _staging(output) as staged_path:
            if output.suffix.lower() == ".zip":
                staged_path.write_bytes(zip_files(run.id, files))
            elif output.name.lower().endswith((".tar.gz", ".tgz")):
                _write_tar_gz(staged_path, files)
            else:
                _write_folder(staged_path, files)
        self.say(f"Wrote {output}")


@contextmanager
def _staging(target: Path) -> Iterator[Path]:
    """Yields a temporary path, which is moved to the target if the block succeeds.

    An export therefore appears whole or not at all. It never replaces anything but an empty folder.
    """
    with reporting_file_errors(f"{target} could not be written"):
        is_empty_folder = target.is_dir() and not any(target.iterdir())
        if target.exists() and not is_empty_folder:
            raise LeaderboardError(f"{target} already exists. Name a new place with --output.")
        target.parent.mkdir(parents=True, exist_ok=True)
        # The temporary folder is beside the target, because a rename cannot cross file systems.
        with TemporaryDirectory(dir=target.parent) as scratch:
            staged_path = Path(scratch, "export")
            yield staged_path
            staged_path.replace(target)


def _write_folder(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _write_tar_gz(staged_path: Path, files: dict[str, bytes]) -> None:
    folder = staged_path.with_name("unpacked")
    _write_folder(folder, files)
    archive_name = shutil.make_archive(base_name=str(folder), format="gztar", root_dir=folder)
    Path(archive_name).rename(staged_path)

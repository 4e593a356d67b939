"""Loads the example that comes with the site: three small tasks, and three runs of solutions to them."""

import shutil
from pathlib import Path

from leaderboard.formats import layout, task_files
from leaderboard.formats.bundle import Progress
from leaderboard.importing.catalogue import load_pack
from leaderboard.models import Board
from scoring.fetch.sources import SOLUTION_FILE

# This is the slug of the board that holds the example tasks.
BOARD = "example"
FOLDER = Path(__file__).resolve().parent.parent / "example"
# These are the names of the example runs. Each has a folder of that name in solutions/.
RUNS = ("correct", "nearly-correct", "broken")


def load_example(progress: Progress) -> None:
    """Stores the example tasks on a board of their own."""
    description = "Three small programs that come with this site, to try an evaluation on."
    load_pack(FOLDER / "tasks", Board(slug=BOARD, name="Example", description=description), progress)


def write_run(run_name: str, parent_folder: Path) -> Path:
    """Writes the run directory of one example run, and returns its path."""
    correct_sources = FOLDER / "solutions" / "correct"
    run_sources = FOLDER / "solutions" / run_name
    run_folder = parent_folder / run_name
    task_ids = [path.name for path in correct_sources.iterdir() if path.is_dir()]
    for task_id in task_ids:
        # A run's sources hold only the files in which it differs from the correct run.
        files = task_files.paths_by_name(correct_sources / task_id) | task_files.paths_by_name(
            run_sources / task_id
        )
        task_files.write_tar_gz(files, run_folder / task_id / SOLUTION_FILE)
    shutil.copyfile(run_sources / layout.MANIFEST_FILE, run_folder / layout.MANIFEST_FILE)
    return run_folder

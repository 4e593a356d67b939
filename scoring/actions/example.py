"""The example pack: three small programs, and three runs of solutions to them."""

import shutil
from pathlib import Path

from leaderboard.formats import layout, task_files
from leaderboard.formats.bundle import Progress
from leaderboard.importing.catalogue import load_pack
from leaderboard.models import Board
from scoring.fetch.sources import SOLUTION

BOARD = "example"
FOLDER = Path(__file__).resolve().parent.parent / "example"
RUNS = ("correct", "nearly-correct", "broken")


def load_example(progress: Progress) -> None:
    description = "Three small programs that come with this site, to try an evaluation on."
    load_pack(FOLDER / "tasks", Board(slug=BOARD, name="Example", description=description), progress)


def write_run(name: str, target: Path) -> Path:
    """A run directory. Each run's files are laid over the correct ones."""
    solutions = FOLDER / "solutions"
    for task in (path for path in (solutions / "correct").iterdir() if path.is_dir()):
        files = task_files.contents(task) | task_files.contents(solutions / name / task.name)
        task_files.pack(files, target / name / task.name / SOLUTION)
    shutil.copyfile(solutions / name / layout.MANIFEST, target / name / layout.MANIFEST)
    return target / name

"""The `load_tasks` command loads an admin's own tasks, or a newer version of the official ones."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.core import names
from leaderboard.core.display import first_few, plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.catalogue import task_folders
from leaderboard.importing.catalogue import LoadedTasks, load_pack, load_packaged_tasks, load_tasks
from leaderboard.management.base import SiteCommand
from leaderboard.models import Board, Task


class Command(SiteCommand):
    help = "Loads your own tasks, or a newer version of the official ones. Stored results are rescored."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            type=Path,
            help="a folder of <task>/task.yaml and <task>/tests.json (default: the programbench package's)",
        )
        parser.add_argument(
            "--board",
            metavar="SLUG",
            help="the board to put the tasks on (default for your own tasks: the folder's name)",
        )
        parser.add_argument(
            "--staff-only", action="store_true", help="hide that board and its tasks from the public"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        folder = Path(options["path"]) if options["path"] else None
        has_board_options = bool(options["board"] or options["staff_only"])
        if folder is None:
            if has_board_options:
                raise LeaderboardError("--board and --staff-only need a folder of tasks.")
            loaded = load_packaged_tasks(self.progress)
        elif has_board_options or not has_official_task(folder):
            slug = options["board"] or names.slug(folder.resolve().name)
            board = Board(slug=slug, name=slug, public=not options["staff_only"])
            loaded = self.load_with_board(folder, board, options)
            self.say(f"Their board is at /boards/{slug}/")
        else:
            loaded = load_tasks(folder, self.progress)

        self.say(
            f"{plural(len(loaded.tasks), 'task')}: {len(loaded.added)} added, {len(loaded.updated)} updated, "
            f"{len(loaded.unchanged)} unchanged."
        )
        tasks_without_board = Task.objects.filter(pk__in=loaded.tasks, boards=None)
        task_ids = list(tasks_without_board.values_list("id", flat=True))
        if task_ids:
            self.warn([f"Not on any board yet, since a board's tasks are fixed: {first_few(task_ids)}."])

    def load_with_board(self, folder: Path, board: Board, options: dict[str, Any]) -> LoadedTasks:
        """Loads the folder's tasks, and creates `board` with them if it does not exist.

        The scoring app's `load_tasks` command overrides this, to calibrate the tasks first if asked to.
        """
        return load_pack(folder, board, self.progress)


def has_official_task(folder: Path) -> bool:
    """Returns whether the folder has an official task. If so, it is taken to be a newer catalogue."""
    task_ids = [task_folder.name for task_folder in task_folders(folder)]
    return Task.objects.filter(official=True, pk__in=task_ids).exists()

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.core import names
from leaderboard.core.display import first_few, plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.catalogue import task_folders
from leaderboard.importing.catalogue import load_pack, load_packaged_tasks, load_tasks
from leaderboard.management.base import SiteCommand
from leaderboard.models import Board, Task


class Command(SiteCommand):
    help = "Loads own tasks, or a later catalogue. Stored results stay valid, and are rescored."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            type=Path,
            help="a folder of <task>/task.yaml and <task>/tests.json (default: the programbench package's)",
        )
        parser.add_argument(
            "--board", metavar="SLUG", help="their board (default for own tasks: the folder's name)"
        )
        parser.add_argument(
            "--staff-only", action="store_true", help="hide that board and its tasks from the public"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        path, slug = options["path"] and Path(options["path"]), options["board"]
        if not path and (slug or options["staff_only"]):
            raise LeaderboardError("--board and --staff-only need a folder of tasks.")
        if not path:
            loaded = load_packaged_tasks(self.progress)
        elif slug or options["staff_only"] or not _is_official(path):
            slug = slug or names.slug(path.resolve().name)
            loaded = load_pack(
                path, Board(slug=slug, name=slug, public=not options["staff_only"]), self.progress
            )
            self.say(f"Their board is at /boards/{slug}/")
        else:
            loaded = load_tasks(path, self.progress)
        self.say(
            f"{plural(len(loaded.tasks), 'task')}: {len(loaded.added)} added, {len(loaded.updated)} updated, "
            f"{len(loaded.unchanged)} unchanged."
        )
        if homeless := list(
            Task.objects.filter(pk__in=loaded.tasks, boards=None).values_list("id", flat=True)
        ):
            self.warn([f"Not on any board yet, since a board's tasks are fixed: {first_few(homeless)}."])


def _is_official(root: Path) -> bool:
    """A later catalogue, as opposed to a team's own tasks."""
    return Task.objects.filter(official=True, pk__in=[folder.name for folder in task_folders(root)]).exists()

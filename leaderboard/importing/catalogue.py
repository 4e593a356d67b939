from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from django.conf import settings

from leaderboard.actions.boards import create_board, save_board
from leaderboard.actions.rescoring import rescore
from leaderboard.actions.stored_files import reference_files
from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.suite import Suite
from leaderboard.formats import catalogue
from leaderboard.formats.bundle import Bundle, Progress, no_progress
from leaderboard.formats.catalogue import TaskSpec
from leaderboard.formats.packing import pack_suite
from leaderboard.formats.task_files import Recipe, add_task_files
from leaderboard.models import Board, SiteState, Task, TaskSuite
from leaderboard.models.boards import OFFICIAL
from leaderboard.project.scratch import scratch_folder


@dataclass
class Loaded:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)

    @property
    def tasks(self) -> list[str]:
        return self.added + self.updated + self.unchanged


def load_tasks(root: Path, progress: Progress = no_progress) -> Loaded:
    """Tasks and tests are only ever added, so every stored result stays valid."""
    folders, loaded = catalogue.task_folders(root), Loaded()
    with write_transaction():
        for done, folder in enumerate(folders, 1):
            spec = catalogue.read_task(folder)
            _load(spec, loaded)
            _load_recipe(folder, spec)
            progress("Loading tasks", done, len(folders))
        if loaded.added or loaded.updated:
            bump_data_version()
    return loaded


def load_packaged_tasks(progress: Progress = no_progress) -> Loaded:
    with write_transaction():
        loaded = load_tasks(catalogue.packaged_folder(), progress)
        Task.objects.filter(pk__in=loaded.tasks).update(official=True)
        if not Board.objects.filter(pk=OFFICIAL).exists():
            board = Board.objects.create(slug=OFFICIAL, name="ProgramBench")
            board.tasks.set(Task.objects.filter(pk__in=loaded.tasks))
        SiteState.objects.update(catalogue_version=catalogue.packaged_version())
    return loaded


def load_pack(root: Path, board: Board, progress: Progress = no_progress) -> Loaded:
    """Own tasks, on a board of their own."""
    with write_transaction():
        loaded = load_tasks(root, progress)
        if (stored := Board.objects.filter(pk=board.slug).first()) is None:
            create_board(board, loaded.tasks)
        elif set(stored.tasks.values_list("id", flat=True)) != set(loaded.tasks):
            raise LeaderboardError(
                f"The board {board.slug} has other tasks, and they are fixed. Name another with --board."
            )
        elif stored.public and not board.public:
            stored.public = False
            save_board(stored)
    return loaded


def _load_recipe(folder: Path, spec: TaskSpec) -> None:
    with scratch_folder() as scratch:
        add_task_files(folder, spec, bundle := Bundle(spec.id, scratch, settings.LEADERBOARD_LIMITS))
        listing = reference_files(f"task {spec.id}", bundle) if bundle.files else ""
    recipe = Recipe(spec.image, spec.clean_hashes, listing)
    TaskSuite.objects.filter(pk=spec.id).update(recipe_data=msgspec.to_builtins(recipe))


def _load(spec: TaskSpec, loaded: Loaded) -> None:
    stored = TaskSuite.objects.filter(pk=spec.id).first()
    before = stored.suite if stored else Suite()
    suite = before.updated(spec.branches)
    fields = {
        "repository": spec.repository,
        "commit": spec.commit,
        "language": spec.language,
        "difficulty": spec.difficulty,
        "branch_count": len(suite.branches),
        "test_count": suite.listed.bit_count(),
    }
    if stored is None:
        task = Task.objects.create(id=spec.id, counted_count=suite.expected.bit_count(), **fields)
        TaskSuite.objects.create(task=task, packed=pack_suite(suite))
        loaded.added.append(spec.id)
    elif suite == before and Task.objects.filter(pk=spec.id, **fields).exists():
        loaded.unchanged.append(spec.id)
    else:
        Task.objects.filter(pk=spec.id).update(**fields)
        TaskSuite.objects.filter(pk=spec.id).update(packed=pack_suite(suite))
        rescore(spec.id)
        loaded.updated.append(spec.id)

"""Loads tasks into the database: the official ones in the programbench package, or an admin's own."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from django.conf import settings

from leaderboard.actions.boards import create_board, save_board
from leaderboard.actions.lenses import store_pattern_matches
from leaderboard.actions.rescoring import rescore
from leaderboard.actions.stored_files import store_files_for
from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import checked_id
from leaderboard.core.suite import Suite
from leaderboard.formats import catalogue
from leaderboard.formats.bundle import Bundle, Progress, no_progress
from leaderboard.formats.catalogue import TaskSpec
from leaderboard.formats.packing import pack_suite
from leaderboard.formats.task_files import EvaluationSettings, add_task_files
from leaderboard.models import Board, PatternMatches, SiteState, Task, TaskSuite
from leaderboard.models.boards import OFFICIAL
from leaderboard.project.scratch import scratch_folder
from leaderboard.queries.eligibility import task_ids_of


@dataclass
class LoadedTasks:
    """The ids of the tasks in a folder, by what loading did to each."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)

    @property
    def tasks(self) -> list[str]:
        return self.added + self.updated + self.unchanged


def load_tasks(root: Path, progress: Progress = no_progress) -> LoadedTasks:
    """Loads every task in a folder. No task or test is ever deleted, so stored results stay valid."""
    folders = catalogue.task_folders(root)
    loaded = LoadedTasks()
    with write_transaction():
        for done, folder in enumerate(folders, 1):
            spec = catalogue.read_task(folder)
            _save_task(spec, loaded)
            _save_evaluation_settings(folder, spec)
            progress("Loading tasks", done, len(folders))
        if loaded.added or loaded.updated:
            store_pattern_matches()
            bump_data_version()
    return loaded


def load_packaged_tasks(progress: Progress = no_progress) -> LoadedTasks:
    """Loads the official tasks from the programbench package. On a new site, it makes their board too."""
    with write_transaction():
        loaded = load_tasks(catalogue.packaged_folder(), progress)
        tasks = Task.objects.filter(pk__in=loaded.tasks)
        tasks.update(official=True)
        if not Board.objects.filter(pk=OFFICIAL).exists():
            board = Board.objects.create(slug=OFFICIAL, name="ProgramBench")
            board.tasks.set(tasks)
        SiteState.objects.update(catalogue_version=catalogue.packaged_version())
    return loaded


def load_pack(root: Path, board: Board, progress: Progress = no_progress) -> LoadedTasks:
    """Loads a pack, which is a folder of an admin's own tasks, and creates `board` if it does not exist."""
    with write_transaction():
        loaded = load_tasks(root, progress)
        check_pack_board(board, loaded.tasks)
        stored_board = Board.objects.filter(pk=board.slug).first()
        if stored_board is None:
            create_board(board, loaded.tasks)
        elif stored_board.public and not board.public:
            # Loading again may hide a board, but it never makes a hidden one public.
            stored_board.public = False
            save_board(stored_board)
    return loaded


def check_pack_board(board: Board, task_ids: Collection[str]) -> None:
    """Raises if the board's slug is not valid, or a stored board has that slug and different tasks."""
    checked_id(board.slug, "The board's slug")
    stored_board = Board.objects.filter(pk=board.slug).first()
    if stored_board and task_ids_of(stored_board) != set(task_ids):
        raise LeaderboardError(
            f"The board {board.slug} has other tasks, and they are fixed. Name another with --board.",
            field="board",
        )


def _save_task(spec: TaskSpec, loaded: LoadedTasks) -> None:
    """Creates or updates the task and its suite, and adds its id to the matching list in `loaded`."""
    task_suite = TaskSuite.objects.filter(pk=spec.id).first()
    earlier_suite = task_suite.suite if task_suite else Suite()
    suite = earlier_suite.updated(spec.branches)
    task_fields = {
        "repository": spec.repository,
        "commit": spec.commit,
        "language": spec.language,
        "difficulty": spec.difficulty,
        "stated_description": spec.description,
        "stated_category": spec.category,
        "branch_count": len(suite.branches),
        "test_count": suite.listed.bit_count(),
    }
    if task_suite is None:
        task = Task.objects.create(id=spec.id, counted_count=suite.expected_bits.bit_count(), **task_fields)
        TaskSuite.objects.create(task=task, packed=pack_suite(suite))
        loaded.added.append(spec.id)
    elif suite == earlier_suite and Task.objects.filter(pk=spec.id, **task_fields).exists():
        loaded.unchanged.append(spec.id)
    else:
        Task.objects.filter(pk=spec.id).update(**task_fields)
        TaskSuite.objects.filter(pk=spec.id).update(packed=pack_suite(suite))
        PatternMatches.objects.filter(task=spec.id).delete()
        rescore(spec.id)
        loaded.updated.append(spec.id)


def _save_evaluation_settings(folder: Path, spec: TaskSpec) -> None:
    """Stores what an evaluation of the task needs: its image or Dockerfile, and its test archives."""
    evaluation_settings = store_evaluation_files(folder, spec, owner=f"task {spec.id}")
    # `recipe_data` is the column that holds a task's EvaluationSettings as JSON.
    TaskSuite.objects.filter(pk=spec.id).update(recipe_data=msgspec.to_builtins(evaluation_settings))


def store_evaluation_files(folder: Path, spec: TaskSpec, *, owner: str) -> EvaluationSettings:
    """Stores the files that an evaluation of the task needs, and returns settings that refer to them.

    `owner` names what needs the files, such as `task <id>`. They replace that owner's earlier files.
    """
    with scratch_folder() as scratch:
        bundle = Bundle(name=spec.id, scratch=scratch, limits=settings.LEADERBOARD_LIMITS)
        add_task_files(folder, spec, bundle)
        file_list = store_files_for(owner, bundle) if bundle.files else ""
    return EvaluationSettings(image=spec.image, clean_hashes=spec.clean_hashes, files_blob=file_list)

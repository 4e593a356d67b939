"""Loads the stored analyses of a revision's trajectories and solutions, and counts the tasks without one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec
from django.db.models import Exists, OuterRef, QuerySet

from leaderboard.behaviour.summary import TrajectorySummary
from leaderboard.formats.solution_shape import SolutionShape
from leaderboard.models import Board, FileAnalysis, Result, Revision, Run
from leaderboard.models.analyses import RULES_VERSION
from leaderboard.models.results import HAS_A_FILE

Facts = TypeVar("Facts")


@dataclass(frozen=True)
class UnreadableFile:
    task: str
    reason: str


@dataclass(frozen=True)
class Coverage:
    """How many of a board's tasks have an analysed trajectory (or solution), and why the rest have none."""

    analysed: int
    # These tasks have such a file, which no worker has analysed yet.
    waiting: int
    without_file: int
    unreadable: list[UnreadableFile]


@dataclass(frozen=True)
class AnalysedFiles(Generic[Facts]):
    """What was derived from each task's file: a `TrajectorySummary`, or else a `SolutionShape`."""

    facts_by_task: Mapping[str, Facts]
    coverage: Coverage


def analysed_trajectories(revision: Revision, board: Board) -> AnalysedFiles[TrajectorySummary]:
    return _analysed_files(revision, board, FileAnalysis.Kind.TRAJECTORY, TrajectorySummary)


def analysed_solutions(revision: Revision, board: Board) -> AnalysedFiles[SolutionShape]:
    return _analysed_files(revision, board, FileAnalysis.Kind.SOLUTION, SolutionShape)


def public_analyses(revision: Revision, board: Board, kind: FileAnalysis.Kind) -> QuerySet[FileAnalysis]:
    """Returns the analyses of the revision's trajectories, or of its solutions, on the board's tasks.

    It returns none until all of the revision's files have been analysed. Caches are renewed only then, so a
    page could otherwise keep showing figures from only some of the files.
    """
    if revision.analysed_version != RULES_VERSION:
        return FileAnalysis.objects.none()
    return FileAnalysis.objects.of_revision(revision.pk).filter(kind=kind, task__boards=board)


def has_files_to_analyse(run: Run, board: Board) -> bool:
    """Whether the run has a trajectory or a solution for any of the board's tasks."""
    return Result.objects.filter(HAS_A_FILE, revision=run.revision_id, task__boards=board).exists()


def ids_of_runs_with_files(board: Board) -> set[str]:
    """Returns the board's runs that have a trajectory or a solution for any of its tasks."""
    results = Result.objects.filter(HAS_A_FILE, revision=OuterRef("revision"), task__boards=board)
    return set(Run.objects.shown_on(board).filter(Exists(results)).values_list("id", flat=True))


def _analysed_files(
    revision: Revision, board: Board, kind: FileAnalysis.Kind, facts_type: type[Facts]
) -> AnalysedFiles[Facts]:
    facts_by_task = {}
    unreadable = []
    analyses = public_analyses(revision, board, kind).order_by("task")
    for task_id, facts, error in analyses.values_list("task", "facts", "error"):
        if facts is None:
            unreadable.append(UnreadableFile(task=task_id, reason=error))
        else:
            facts_by_task[task_id] = msgspec.convert(facts, facts_type)

    file_count = revision.results.filter(task__boards=board).exclude(**{f"{kind}_blob": ""}).count()
    coverage = Coverage(
        analysed=len(facts_by_task),
        waiting=file_count - len(facts_by_task) - len(unreadable),
        without_file=board.tasks.count() - file_count,
        unreadable=unreadable,
    )
    return AnalysedFiles(facts_by_task=facts_by_task, coverage=coverage)

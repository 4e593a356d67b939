"""A board's task scores as arrays, which every analysis starts from.

The analyses return plain dataclasses, and the API gives those as they are. So their fields are public.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from leaderboard.core.figures import ALMOST, RESOLVED
from leaderboard.core.statistics import Floats
from leaderboard.models import Board, Result, Run, Task
from leaderboard.queries.caching import cached
from leaderboard.queries.links import row_url
from leaderboard.queries.runs import run_rows
from leaderboard.queries.standings import Row, standings


@dataclass(frozen=True)
class Who:
    """A row of the board, or one of its runs. `rank` is the official one."""

    configuration: str
    name: str
    provider: str | None
    runs: list[str]
    rank: int | None
    page: str

    @classmethod
    def of(cls, row: Row, board: Board) -> "Who":
        about = row.configuration
        name = f"{about} (human)" if about.is_human else str(about)
        # Such a run may have siblings of the same name.
        name += f" · {row.runs[0]}" if len(row.runs) == 1 and row.runs[0] != about.slug else ""
        return cls(about.slug, name, about.provider or None, row.runs, row.rank, row_url(row, board.slug))


@dataclass(frozen=True)
class Headlines:
    resolved: float
    almost: float
    pass_rate: float

    @classmethod
    def of(cls, scores: Floats) -> "Headlines":
        """Of one run's scores, or the mean over several runs'."""
        return cls(*(100 * float(values.sum() / values.size) for values in per_task(scores)))


def per_task(scores: Floats) -> tuple[Floats, Floats, Floats]:
    """Resolved, Almost and the score on each task, each as the mean over the runs given."""
    filled = np.atleast_2d(np.fmax(scores, 0))
    runs = len(filled)
    return (filled >= RESOLVED).sum(0) / runs, (filled >= ALMOST).sum(0) / runs, filled.sum(0) / runs


@dataclass(frozen=True)
class Matrix:
    board: Board
    tasks: list[Task]
    # By run, with NaN for a task that was not attempted.
    scores: dict[str, Floats]
    # Those with task scores: the ranked rows, and then each run by itself, partial ones too.
    rows: list[Row]
    runs: list[Row]

    def of(self, runs: Iterable[str]) -> Floats:
        return np.array([self.scores[run] for run in runs]).reshape(-1, len(self.tasks))


def matrix(board: Board) -> Matrix:
    return cached(f"matrix {board.slug}", lambda: _matrix(board))


def _matrix(board: Board) -> Matrix:
    tasks = list(board.tasks.all())
    runs = rows_with_tasks(board)
    scores = task_scores([row.scored_runs[0].run for row in runs], tasks)
    rows = [row for row in standings(board).results if all(run in scores for run in row.runs)]
    return Matrix(board, tasks, scores, rows, runs)


def rows_with_tasks(board: Board) -> list[Row]:
    return [row for row in run_rows(board) if row.scored_runs[0].run.revision.has_tasks]


def task_scores(runs: list[Run], tasks: list[Task]) -> dict[str, Floats]:
    scores = {run.id: np.full(len(tasks), np.nan) for run in runs}
    by_revision = {run.revision_id: scores[run.id] for run in runs}
    column = {task.id: at for at, task in enumerate(tasks)}
    results = Result.objects.filter(revision__in=by_revision, task__in=column).exclude(score=None)
    for revision, rows in results.by_revision("task", "score"):
        by_revision[revision][[column[row[1]] for row in rows]] = [row[2] for row in rows]
    return scores


def known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)

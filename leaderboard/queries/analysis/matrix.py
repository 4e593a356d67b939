"""Loads a board's task scores as arrays, and defines the records that all the analyses share."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from leaderboard.core.draft_ids import is_draft_id
from leaderboard.core.figures import MIN_ALMOST_SCORE, MIN_RESOLVED_SCORE
from leaderboard.core.statistics import Floats
from leaderboard.models import Board, Run, Task
from leaderboard.models.consistent_reads import consistent_read
from leaderboard.queries.caching import cached
from leaderboard.queries.links import row_url
from leaderboard.queries.runs import run_rows
from leaderboard.queries.standings import Row, standings
from leaderboard.queries.task_values import task_values


@dataclass(frozen=True)
class RowLabel:
    """Identifies a row of the board, or one of its runs.

    `rank` is its rank on the board, and `page` its URL. `departures` are the ways in which its set-up is
    stated to differ from the standard one.
    """

    configuration: str
    name: str
    provider: str | None
    # `runs` holds the ids of the runs.
    runs: list[str]
    rank: int | None
    page: str
    departures: list[str]

    @property
    def is_draft(self) -> bool:
        return is_draft_id(self.runs[0])

    @classmethod
    def from_row(cls, row: Row, board: Board) -> "RowLabel":
        configuration = row.configuration
        name = str(configuration)
        if configuration.is_human:
            name += " (human)"
        # If a run's id differs from its configuration's slug, the configuration may have other runs too. The
        # id is added to the name, to tell them apart.
        if len(row.run_ids) == 1 and row.run_ids[0] != configuration.slug:
            name += f" · {row.run_ids[0]}"
        return cls(
            configuration=configuration.slug,
            name=name,
            provider=configuration.provider or None,
            runs=row.run_ids,
            rank=row.rank,
            page=row_url(row, board.slug),
            departures=configuration.departures,
        )


class PerTaskFigures(NamedTuple):
    """One row's Resolved, Almost and pass rate, each as an array with a value from 0 to 1 for each task.

    For example, `resolved` is 0.5 for a task that one of the row's two runs resolves. The mean of an array,
    times 100, is the figure that the board shows for the row.
    """

    resolved: Floats
    almost: Floats
    pass_rate: Floats

    @classmethod
    def from_scores(cls, scores: Floats) -> "PerTaskFigures":
        """Computes the figures from one run's task scores, or averages them over a 2-D array of runs."""
        # `fmax` turns the NaN of a task that was not attempted into 0.
        scores_by_run = np.atleast_2d(np.fmax(scores, 0))
        run_count = len(scores_by_run)
        return cls(
            resolved=(scores_by_run >= MIN_RESOLVED_SCORE).sum(axis=0) / run_count,
            almost=(scores_by_run >= MIN_ALMOST_SCORE).sum(axis=0) / run_count,
            pass_rate=scores_by_run.sum(axis=0) / run_count,
        )


@dataclass(frozen=True)
class ScoreFigures:
    """Resolved, Almost and the pass rate over some tasks, each from 0 to 100."""

    resolved: float
    almost: float
    pass_rate: float

    @classmethod
    def from_scores(cls, scores: Floats) -> "ScoreFigures":
        """Computes the figures from one run's task scores, or averages them over a 2-D array of runs."""
        per_task = PerTaskFigures.from_scores(scores)
        return cls(
            resolved=_mean_as_percent(per_task.resolved),
            almost=_mean_as_percent(per_task.almost),
            pass_rate=_mean_as_percent(per_task.pass_rate),
        )


def _mean_as_percent(shares: Floats) -> float:
    return 100 * float(shares.sum() / shares.size)


@dataclass(frozen=True)
class ScoreMatrix:
    """Every task score on a board. Runs that have only headline figures are left out."""

    board: Board
    tasks: list[Task]
    # Each run's id maps to its scores in the order of `tasks`, with NaN for a task not attempted.
    scores_by_run: dict[str, Floats]
    # A ranked row of the board is here only if all of its runs have task scores.
    ranked_rows: list[Row]
    # Each run in the matrix has a row of its own here, even a partial one.
    single_run_rows: list[Row]

    def scores_of(self, run_ids: Iterable[str]) -> Floats:
        """Returns an array with a row for each of the runs and a column for each task."""
        # Reshaping keeps the columns when there are no runs.
        return np.array([self.scores_by_run[run_id] for run_id in run_ids]).reshape(-1, len(self.tasks))

    def all_scores(self) -> Floats:
        """Returns an array with a row for every run and a column for each task."""
        return self.scores_of(self.scores_by_run.keys())


def score_matrix(board: Board) -> ScoreMatrix:
    with consistent_read():
        return _load_matrix(board)


def _load_matrix(board: Board) -> ScoreMatrix:
    # Only the scores are cached here. The rows come from the standings, which have a cache of their own.
    single_run_rows = run_rows_with_task_scores(board)

    def load_scores() -> tuple[list[Task], dict[str, Floats]]:
        tasks = list(board.tasks.all())
        return tasks, load_task_scores([row.scored_runs[0].run for row in single_run_rows], tasks)

    tasks, scores_by_run = cached(f"scores {board.slug}", load_scores)
    ranked_rows = [
        row for row in standings(board).ranked_rows if all(run_id in scores_by_run for run_id in row.run_ids)
    ]
    return ScoreMatrix(
        board=board,
        tasks=tasks,
        scores_by_run=scores_by_run,
        ranked_rows=ranked_rows,
        single_run_rows=single_run_rows,
    )


def run_rows_with_task_scores(board: Board) -> list[Row]:
    """Returns a row for each of the board's runs that has task scores."""
    return [row for row in run_rows(board) if row.scored_runs[0].run.revision.has_task_scores]


def load_task_scores(
    runs: list[Run], tasks: list[Task], *, without_local_strikes: bool = False
) -> dict[str, Floats]:
    """Maps each run's id to its scores in the order of the tasks, with NaN for a task not attempted."""
    values_by_revision = task_values(
        runs, [task.id for task in tasks], without_local_strikes=without_local_strikes
    )
    return {run.id: values_by_revision[run.revision_id].scores for run in runs}


def score_or_none(score: float) -> float | None:
    """Returns a score from an array as the API gives it, where None takes the place of NaN."""
    return None if math.isnan(score) else float(score)

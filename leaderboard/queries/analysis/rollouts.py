"""Summarizes rollouts, which are several runs of one configuration. The board ranks only their mean."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from leaderboard.core.figures import MIN_ALMOST_SCORE, MIN_RESOLVED_SCORE
from leaderboard.core.statistics import Floats, pass_at_k
from leaderboard.models import Board, Configuration
from leaderboard.queries.analysis.left_out import (
    LeftOutReason,
    LeftOutRow,
    has_task_scores,
    headline_rows_of_larger_boards,
    leave_out,
)
from leaderboard.queries.analysis.matrix import ScoreFigures, load_task_scores, score_or_none
from leaderboard.queries.standings import Row, one_row_per_run, rows_of


@dataclass(frozen=True)
class PassAtK:
    """The expected percentage of tasks that at least one of k runs has Resolved, and the same for Almost."""

    k: int
    resolved: float
    almost: float


@dataclass(frozen=True)
class TaskSpread:
    """Every run's scores on one task. `spread` is the highest minus the lowest."""

    task: str
    scores: list[float | None]
    spread: float


@dataclass(frozen=True)
class Rollouts:
    """Figures over a configuration's ranked runs that have task scores.

    `lowest` has the lowest Resolved, the lowest Almost and the lowest pass rate of any run, so the three may
    come from different runs. `highest` likewise has the highest of each.

    `best` has the figures that come from taking the best run on each task. `left_out` has the
    configuration's headline runs and partial runs.
    """

    runs: list[str]
    mean: ScoreFigures | None
    lowest: ScoreFigures | None
    highest: ScoreFigures | None
    best: ScoreFigures | None
    pass_at_k: list[PassAtK]
    tasks: list[TaskSpread]
    left_out: list[LeftOutRow]


def rollouts(configuration: Configuration, board: Board) -> Rollouts:
    run_rows = one_row_per_run(rows_of(configuration, board))
    runs = [row.scored_runs[0].run for row in run_rows if row.rank and has_task_scores(row)]
    left_out = _runs_left_out(run_rows, configuration, board)
    if not runs:
        return Rollouts(
            runs=[],
            mean=None,
            lowest=None,
            highest=None,
            best=None,
            pass_at_k=[],
            tasks=[],
            left_out=left_out,
        )

    tasks = list(board.tasks.all())
    # Both arrays have a row for each run and a column for each task.
    scores = np.array(list(load_task_scores(runs, tasks).values()))
    scores_or_zero = np.nan_to_num(scores)
    figures_of_each_run = [ScoreFigures.from_scores(run_scores) for run_scores in scores]
    spreads = scores_or_zero.max(axis=0) - scores_or_zero.min(axis=0)
    widest_spread_first = np.argsort(-spreads, kind="stable")

    return Rollouts(
        runs=[run.id for run in runs],
        mean=ScoreFigures.from_scores(scores),
        lowest=_combine_figures(figures_of_each_run, pick=min),
        highest=_combine_figures(figures_of_each_run, pick=max),
        best=ScoreFigures.from_scores(scores_or_zero.max(axis=0)),
        pass_at_k=[
            PassAtK(
                k=k,
                resolved=_pass_at_k_percent(scores_or_zero, min_score=MIN_RESOLVED_SCORE, k=k),
                almost=_pass_at_k_percent(scores_or_zero, min_score=MIN_ALMOST_SCORE, k=k),
            )
            for k in range(1, len(runs) + 1)
        ],
        tasks=[
            TaskSpread(
                task=tasks[column].id,
                scores=[score_or_none(score) for score in scores[:, column]],
                spread=float(spreads[column]),
            )
            for column in widest_spread_first
        ],
        left_out=left_out,
    )


def _runs_left_out(run_rows: list[Row], configuration: Configuration, board: Board) -> list[LeftOutRow]:
    """Returns the configuration's headline runs and partial runs. `run_rows` has a row for each run."""
    headline_rows = [row for row in run_rows if not has_task_scores(row)]
    partial_rows = [row for row in run_rows if has_task_scores(row) and not row.rank]
    return [
        *leave_out(headline_rows, board, LeftOutReason.NO_TASK_SCORES),
        *(
            row
            for row in headline_rows_of_larger_boards(board)
            if row.who.configuration == configuration.slug
        ),
        *leave_out(partial_rows, board, LeftOutReason.PARTIAL),
    ]


def _combine_figures(runs: list[ScoreFigures], pick: Callable[[Iterable[float]], float]) -> ScoreFigures:
    """Applies `pick` (min or max) separately to the runs' Resolved, their Almost and their pass rates."""
    return ScoreFigures(
        resolved=pick(run.resolved for run in runs),
        almost=pick(run.almost for run in runs),
        pass_rate=pick(run.pass_rate for run in runs),
    )


def _pass_at_k_percent(scores: Floats, min_score: float, k: int) -> float:
    """Returns the expected percentage of tasks on which at least one of k runs reaches `min_score`."""
    run_count = len(scores)
    success_counts = (scores >= min_score).sum(axis=0)
    chances = [pass_at_k(run_count, int(success_count), k) for success_count in success_counts]
    return 100 * float(np.mean(chances))

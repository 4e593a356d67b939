"""Several runs of one configuration. Nothing here is ever ranked."""

from dataclasses import dataclass

import numpy as np

from leaderboard.core.figures import ALMOST, RESOLVED
from leaderboard.core.statistics import pass_at_k
from leaderboard.models import Board, Configuration
from leaderboard.queries.analysis.matrix import Headlines, known, task_scores
from leaderboard.queries.standings import rows_of


@dataclass(frozen=True)
class PassAtK:
    """The expected percent of tasks where at least one of k runs reaches the mark."""

    k: int
    resolved: float
    almost: float


@dataclass(frozen=True)
class TaskSpread:
    task: str
    scores: list[float | None]
    spread: float


@dataclass(frozen=True)
class Rollouts:
    """Over its ranked runs with task scores. `best` takes each task's best run."""

    runs: list[str]
    mean: Headlines | None
    lowest: Headlines | None
    highest: Headlines | None
    best: Headlines | None
    pass_at_k: list[PassAtK]
    tasks: list[TaskSpread]


def rollouts(configuration: Configuration, board: Board) -> Rollouts:
    ranked = [
        scored_run.run for row in rows_of(configuration, board) if row.rank for scored_run in row.scored_runs
    ]
    tasks = list(board.tasks.all())
    if not (by_run := task_scores([run for run in ranked if run.revision.has_tasks], tasks)):
        return Rollouts([], None, None, None, None, [], [])
    runs, scores = list(by_run), np.array(list(by_run.values()))
    filled = np.nan_to_num(scores)
    each = np.array([list(vars(Headlines.of(own)).values()) for own in scores])
    spreads = np.ptp(filled, axis=0)

    def chance(mark: float, k: int) -> float:
        return 100 * float(
            np.mean([pass_at_k(len(runs), int(count), k) for count in (filled >= mark).sum(0)])
        )

    return Rollouts(
        runs,
        Headlines.of(scores),
        Headlines(*each.min(0).tolist()),
        Headlines(*each.max(0).tolist()),
        Headlines.of(filled.max(0)),
        [PassAtK(k, chance(RESOLVED, k), chance(ALMOST, k)) for k in range(1, len(runs) + 1)],
        [
            TaskSpread(tasks[at].id, list(map(known, scores[:, at])), float(spreads[at]))
            for at in np.argsort(-spreads, kind="stable")
        ],
    )

"""Works out a run's figures, such as its pass rate, over a board's tasks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import fsum

import numpy as np

from leaderboard.core.statistics import Floats

# A task counts as Resolved, or as Almost, if its score from 0 to 1 is at least this.
MIN_RESOLVED_SCORE = 1.0
MIN_ALMOST_SCORE = 0.95
# A run that attempts a lower percentage of a board's tasks than this is partial, and is not ranked.
MIN_PERCENT_ATTEMPTED_TO_RANK = 90


@dataclass(frozen=True)
class Figures:
    """The numbers in a row of the standings. Percentages are unrounded, from 0 to 100. None means unknown."""

    resolved: float
    almost: float
    pass_rate: float | None = None
    tasks_attempted: int | None = None
    cost_per_task: float | None = None
    calls_per_task: float | None = None
    # These count the tasks for which a cost, or a number of calls, was reported.
    tasks_with_cost: int | None = None
    tasks_with_calls: int | None = None

    @classmethod
    def from_task_values(
        cls,
        task_count: int,
        *,
        scores: Iterable[float | None],
        costs: Iterable[float | None],
        calls: Iterable[float | None],
    ) -> "Figures":
        """Returns one run's figures from its per-task values.

        Every sum is divided by the board's size, so a task that was not attempted scores 0.
        """
        return cls._from_known_values(
            task_count,
            known_scores=np.array(_without_unknown(scores)),
            known_costs=_without_unknown(costs),
            known_calls=_without_unknown(calls),
        )

    @classmethod
    def from_arrays(cls, *, scores: Floats, costs: Floats, calls: Floats) -> "Figures":
        """Returns one run's figures from arrays with an item for each task of the board. NaN is unknown."""
        return cls._from_known_values(
            len(scores),
            known_scores=scores[~np.isnan(scores)],
            known_costs=costs[~np.isnan(costs)].tolist(),
            known_calls=calls[~np.isnan(calls)].tolist(),
        )

    @classmethod
    def _from_known_values(
        cls, task_count: int, *, known_scores: Floats, known_costs: list[float], known_calls: list[float]
    ) -> "Figures":
        board_size = max(task_count, 1)
        return cls(
            resolved=100 * int(np.count_nonzero(known_scores >= MIN_RESOLVED_SCORE)) / board_size,
            almost=100 * int(np.count_nonzero(known_scores >= MIN_ALMOST_SCORE)) / board_size,
            pass_rate=100 * fsum(known_scores.tolist()) / board_size,
            tasks_attempted=len(known_scores),
            cost_per_task=fsum(known_costs) / board_size if known_costs else None,
            calls_per_task=fsum(known_calls) / board_size if known_calls else None,
            tasks_with_cost=len(known_costs),
            tasks_with_calls=len(known_calls),
        )

    @classmethod
    def mean(cls, runs: Sequence["Figures"]) -> "Figures":
        """Returns the figures of a row of several runs.

        Cost and calls are averaged over the runs that have them. Each `tasks_` count is the lowest
        among the runs.
        """
        pass_rates = _without_unknown(run.pass_rate for run in runs)
        return cls(
            resolved=fsum(run.resolved for run in runs) / len(runs),
            almost=fsum(run.almost for run in runs) / len(runs),
            # A pass rate over fewer runs than Resolved and Almost would not be comparable with them.
            pass_rate=_mean(pass_rates) if len(pass_rates) == len(runs) else None,
            tasks_attempted=_lowest_known(run.tasks_attempted for run in runs),
            cost_per_task=_mean(_without_unknown(run.cost_per_task for run in runs)),
            calls_per_task=_mean(_without_unknown(run.calls_per_task for run in runs)),
            # A run with no cost or no calls is left out of their mean, so its count of 0 is ignored too.
            tasks_with_cost=_lowest_known(run.tasks_with_cost or None for run in runs),
            tasks_with_calls=_lowest_known(run.tasks_with_calls or None for run in runs),
        )

    def is_partial(self, task_count: int) -> bool:
        """Returns whether too few of the board's tasks were attempted for the run to be ranked."""
        if self.tasks_attempted is None:
            return False
        return is_too_few_to_rank(self.tasks_attempted, task_count)


def is_too_few_to_rank(tasks_attempted: int, task_count: int) -> bool:
    return 100 * tasks_attempted < MIN_PERCENT_ATTEMPTED_TO_RANK * task_count


def _without_unknown(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def _mean(values: Sequence[float]) -> float | None:
    return fsum(values) / len(values) if values else None


def _lowest_known(counts: Iterable[int | None]) -> int | None:
    return min((count for count in counts if count is not None), default=None)

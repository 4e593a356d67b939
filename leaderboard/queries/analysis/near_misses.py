"""Finds the run that is a few tests short of being the first to resolve a task."""

from dataclasses import dataclass

import numpy as np

from leaderboard.core import bitset
from leaderboard.core.counting import CountingRules
from leaderboard.core.figures import MIN_RESOLVED_SCORE
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.core.shortfall import Shortfall, shortfall_from_score
from leaderboard.queries.analysis.matrix import RowLabel, ScoreMatrix
from leaderboard.queries.analysis.tasks_across_runs import TaskAcrossRuns

# A run is a near miss if it is at most this many tests short of resolving a task.
NEAR_MISS_MAX_TESTS = 5


@dataclass(frozen=True)
class NearMiss:
    """The run that comes closest on a task that no run resolves, with the few tests that it does not pass.

    Of the task's `total` tests, the run fails to pass at least `fewest_short` and at most `most_short`. With
    per-test results, these two are equal. If the run has only a score on the task, `from_score` is true and
    `tests` is empty. The two are then worked out from that score, which may be rounded, so they can differ.
    """

    task: str
    who: RowLabel
    tests: list[str]
    score: float
    total: int
    fewest_short: int
    most_short: int
    from_score: bool

    @property
    def searchable_text(self) -> str:
        return " ".join([self.task, self.who.name, *self.who.runs, *self.tests])


def find_near_miss(
    task: TaskAcrossRuns, matrix: ScoreMatrix, column: int, *, has_local_strikes: bool
) -> NearMiss | None:
    """Returns the run that is closest to resolving the task.

    It returns None if some run resolves the task, or if even the closest may be more than NEAR_MISS_MAX_TESTS
    tests short. `column` is the task's index in `matrix.tasks`. `has_local_strikes` says whether an admin has
    overruled the registry's strikes on this task.
    """
    # A run that passes nothing is not close, even on a task with very few tests.
    score_by_run = {
        run_id: float(scores[column]) for run_id, scores in matrix.scores_by_run.items() if scores[column] > 0
    }
    if MIN_RESOLVED_SCORE in score_by_run.values():
        return None

    shortfall_by_run = _shortfalls_from_outcomes(task)
    runs_with_only_a_score = [run_id for run_id in score_by_run if run_id not in task.outcomes_by_run]
    # Runs with only a score are skipped if an admin has struck or restored tests of the task. Their scores
    # are shares of other tests than this site counts, so they do not tell how many tests a run is short.
    if runs_with_only_a_score and not has_local_strikes:
        best_run_id = max(runs_with_only_a_score, key=lambda run_id: score_by_run[run_id])
        run_scores = matrix.scores_by_run[best_run_id]
        shortfall_by_run[best_run_id] = shortfall_from_score(
            score_by_run[best_run_id],
            total=task.counting_rules.listed_counted_bits.bit_count(),
            scores_of_run=run_scores[~np.isnan(run_scores)].tolist(),
        )
    if not shortfall_by_run:
        return None

    # In a tie, `min` takes the first run, so a run with per-test results wins over one with only a score.
    closest_run_id = min(shortfall_by_run, key=lambda run_id: shortfall_by_run[run_id].most)
    shortfall = shortfall_by_run[closest_run_id]
    if shortfall.most > NEAR_MISS_MAX_TESTS:
        return None
    closest_row = next(row for row in matrix.single_run_rows if row.run_ids == [closest_run_id])
    outcomes = task.outcomes_by_run.get(closest_run_id)
    return NearMiss(
        task=task.task_id,
        who=RowLabel.from_row(closest_row, matrix.board),
        tests=[] if outcomes is None else _counted_tests_not_passed(outcomes, task.counting_rules),
        score=float(matrix.scores_by_run[closest_run_id][column]),
        total=shortfall.total,
        fewest_short=shortfall.fewest,
        most_short=shortfall.most,
        from_score=outcomes is None,
    )


def _shortfalls_from_outcomes(task: TaskAcrossRuns) -> dict[str, Shortfall]:
    """Returns how many counted tests each run fails to pass, if it has per-test results and passes any."""
    shortfall_by_run = {}
    for run_id, outcomes in task.outcomes_by_run.items():
        tally = task.counting_rules.tally(outcomes)
        if tally.passed:
            tests_short = tally.total - tally.passed
            shortfall_by_run[run_id] = Shortfall(fewest=tests_short, most=tests_short, total=tally.total)
    return shortfall_by_run


def _counted_tests_not_passed(outcomes: Outcomes, counting: CountingRules) -> list[str]:
    """Returns the names of the counted tests that did not pass, including any that the task's suite lacks."""
    positions = bitset.to_positions(counting.counted(outcomes) & ~outcomes.passed)
    listed_names = [counting.suite.names[position] for position in positions]
    unlisted = counting.counted_unlisted(outcomes)
    unlisted_names = [name for name, status in unlisted.items() if status is not Status.PASSED]
    return listed_names + unlisted_names

"""Finds the tests of a task that only one of two runs passes."""

from dataclasses import dataclass

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.outcomes import Status
from leaderboard.models import Run, Task
from leaderboard.queries.analysis.row_pairs import RowPair
from leaderboard.queries.failures.differing_modules import DifferingModule, differing_modules_on_task
from leaderboard.queries.single_tests import TestOutcome, outcomes_of_run
from leaderboard.queries.standings import Row


@dataclass(frozen=True)
class DifferingTests:
    """The counted tests of one task that only one of the runs passes.

    The lists are null if either run lacks per-test results on the task. `modules` has the test modules that
    these tests belong to, and is also null if either run is disqualified on the task.
    """

    task: str
    only_a: list[str] | None
    only_b: list[str] | None
    modules: list[DifferingModule] | None


def differing_tests(pair: RowPair, task: Task) -> DifferingTests:
    """Returns the counted tests of the task that only one of the two runs passes."""
    tests_a = outcomes_of_run(_only_run(pair.a), task).tests
    tests_b = outcomes_of_run(_only_run(pair.b), task).tests
    if not tests_a or not tests_b:
        return DifferingTests(task=task.id, only_a=None, only_b=None, modules=None)
    passed_by_a = _counted_passes(tests_a)
    passed_by_b = _counted_passes(tests_b)
    return DifferingTests(
        task=task.id,
        only_a=sorted(passed_by_a - passed_by_b),
        only_b=sorted(passed_by_b - passed_by_a),
        modules=differing_modules_on_task(pair, task.id),
    )


def _only_run(row: Row) -> Run:
    if len(row.run_ids) > 1:
        raise LeaderboardError(
            f"{row.configuration} is a mean of {len(row.run_ids)} runs. "
            "Choose one of them to compare its tests."
        )
    run = row.scored_runs[0].run
    if not run.revision.has_task_scores:
        raise LeaderboardError(f"{run.id} has only headline figures, so it cannot be compared task by task.")
    return run


def _counted_passes(tests: list[TestOutcome]) -> set[str]:
    return {test.name for test in tests if test.counted and test.status is Status.PASSED}

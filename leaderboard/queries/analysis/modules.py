"""Groups the "unpassed" tests, which no run passes, by test module, such as `branch/eval.tests.test_io`."""

from collections import Counter
from dataclasses import dataclass

from leaderboard.core import bitset
from leaderboard.core.failures.names import module_of
from leaderboard.core.statistics import wilson
from leaderboard.queries.analysis.tasks_across_runs import TaskAcrossRuns


@dataclass(frozen=True)
class UnpassedModule:
    """A test module with tests that no run passes.

    `tests` is the number of its counted tests that some run has an outcome for, and `unpassed` is how many of
    them no run passes. `runs` is the number of runs that have per-test results on the task.
    """

    task: str
    module: str
    unpassed: int
    tests: int
    runs: int

    @property
    def searchable_text(self) -> str:
        return f"{self.task} {self.module}"


def unpassed_modules(task: TaskAcrossRuns, tried: int, unpassed: int) -> list[UnpassedModule]:
    """Returns the task's test modules that contain a test which no run passes.

    `tried` is the bitset of the counted tests that some run has an outcome for. `unpassed` is the bitset of
    those among them that no run passes.
    """
    if not unpassed:
        return []
    names = task.counting_rules.suite.names
    module_by_position = {position: module_of(names[position]) for position in bitset.to_positions(tried)}
    tried_counts = Counter(module_by_position.values())
    unpassed_counts = Counter(module_by_position[position] for position in bitset.to_positions(unpassed))
    modules = [
        UnpassedModule(
            task=task.task_id,
            module=module,
            unpassed=unpassed_counts[module],
            tests=tried_count,
            runs=len(task.outcomes_by_run),
        )
        for module, tried_count in tried_counts.items()
        if unpassed_counts[module]
    ]
    return by_share_unpassed(modules)


def by_share_unpassed(modules: list[UnpassedModule]) -> list[UnpassedModule]:
    """Sorts modules by their share of unpassed tests, highest first, with a discount for small modules.

    The sort key is the lower end of the share's Wilson confidence interval. So a module with 45 of 50 tests
    unpassed comes before one with 1 of 1, and also before one with 60 of 1,000.
    """

    def sort_key(module: UnpassedModule) -> tuple[float, int]:
        lowest_likely_percent, _ = wilson(100 * module.unpassed / module.tests, module.tests)
        return lowest_likely_percent, module.unpassed

    return sorted(modules, key=sort_key, reverse=True)

"""Finds the test modules in which two runs, called a and b, pass different tests.

A test's module is its name without the class and the function, such as `branch/eval.tests.test_io`.

The catalogue lists a task's tests, and a result holds their outcomes as bitsets. An "unlisted" test is one
that a result has although the catalogue does not list it, so its outcome is stored by name instead.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from leaderboard.core import bitset
from leaderboard.core.counting import CountingRules
from leaderboard.core.failures.names import module_of
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.formats.packing import unpack_outcomes
from leaderboard.models import Board
from leaderboard.queries.analysis.row_pairs import RowPair
from leaderboard.queries.analysis.tasks_across_runs import counting_rules_of_tasks, load_packed_outcomes
from leaderboard.queries.caching import cached
from leaderboard.queries.tasks import counting_rules_for

# A comparison over a whole board lists this many of the modules that differ most.
_MAX_MODULES_OF_BOARD = 20


@dataclass(frozen=True)
class DifferingModule:
    """A module with counted tests that only one of two runs passes. Its name is `branch/module`.

    `total` is the number of its tests that count for either run. `only_a` is how many of them pass in `a`
    and not in `b`, and `only_b` is the reverse. `difference` is `only_a - only_b`, divided by the number
    of tests in the whole task that count for either run, so it is from -1 to 1.
    """

    task: str
    name: str
    total: int
    passed_a: int
    passed_b: int
    only_a: int
    only_b: int
    difference: float


@dataclass(frozen=True)
class DifferingModules:
    """The test modules in which two runs differ, over a whole board.

    `count` is the number of such modules, and `largest` has the 20 that move their task's score the most.
    `tasks_compared` counts the tasks on which both runs have per-test results and neither is disqualified.
    """

    largest: list[DifferingModule]
    count: int
    tasks_compared: int


def differing_modules_on_board(pair: RowPair) -> DifferingModules | None:
    """Returns where the runs differ most, or None if no task's tests can be compared."""
    modules_by_task = _modules_by_task(pair, pair.board.tasks.values_list("id", flat=True))
    if not modules_by_task:
        return None
    modules = [module for task_modules in modules_by_task.values() for module in task_modules]
    return DifferingModules(
        largest=sorted(modules, key=_largest_difference_first)[:_MAX_MODULES_OF_BOARD],
        count=len(modules),
        tasks_compared=len(modules_by_task),
    )


def differing_modules_on_task(pair: RowPair, task_id: str) -> list[DifferingModule] | None:
    """Returns all the task's modules in which the runs differ, or None if its tests cannot be compared."""
    modules = _modules_by_task(pair, [task_id]).get(task_id)
    return None if modules is None else sorted(modules, key=_largest_difference_first)


def _largest_difference_first(module: DifferingModule) -> tuple[float, int, str, str]:
    return -abs(module.difference), -(module.only_a + module.only_b), module.task, module.name


def _modules_by_task(pair: RowPair, task_ids: Collection[str]) -> dict[str, list[DifferingModule]]:
    """Returns the differing modules of each task on which both runs have per-test results.

    It returns nothing if either row of the pair is the mean of several runs, because a mean has no pass or
    fail for each test.
    """
    if pair.run_a is None or pair.run_b is None:
        return {}
    packed_by_task = load_packed_outcomes([pair.a, pair.b], task_ids)
    both_runs = {pair.run_a.id, pair.run_b.id}
    shared_task_ids = [task_id for task_id, packed in packed_by_task.items() if packed.keys() == both_runs]
    if not shared_task_ids:
        return {}

    # Sorting the tests into modules by name is slow, so it is cached for all comparisons on the board.
    bitsets_by_task = cached(f"tests of each module {pair.board.slug}", lambda: _module_bitsets(pair.board))
    modules_by_task = {}
    for task_id in shared_task_ids:
        outcomes_a = unpack_outcomes(packed_by_task[task_id][pair.run_a.id])
        outcomes_b = unpack_outcomes(packed_by_task[task_id][pair.run_b.id])
        counts = _ModuleCounts()
        counts.add_listed_tests(bitsets_by_task[task_id], outcomes_a, outcomes_b)
        if outcomes_a.unlisted or outcomes_b.unlisted:
            counts.add_unlisted_tests(counting_rules_for(task_id), outcomes_a, outcomes_b)
        modules_by_task[task_id] = counts.differing_modules(task_id)
    return modules_by_task


def _module_bitsets(board: Board) -> dict[str, dict[str, int]]:
    """Returns the bitset of each module's tests that are neither ignored nor struck, for each task."""
    bitsets_by_task = {}
    for task_id, counting in counting_rules_of_tasks(board.tasks.values_list("id", flat=True)):
        uncounted_positions = counting.reasons_to_ignore_by_position()
        positions_by_module = defaultdict(list)
        for position, name in enumerate(counting.suite.names):
            if position not in uncounted_positions:
                positions_by_module[module_of(name)].append(position)
        bitsets_by_task[task_id] = {
            module: bitset.from_positions(positions) for module, positions in positions_by_module.items()
        }
    return bitsets_by_task


class _ModuleCounts:
    """Counts the tests of one task by module: all of them, and those that a, b and both runs pass."""

    def __init__(self) -> None:
        self.totals: Counter[str] = Counter()
        self.passed_a: Counter[str] = Counter()
        self.passed_b: Counter[str] = Counter()
        self.passed_both: Counter[str] = Counter()

    def add_listed_tests(self, bitsets: dict[str, int], outcomes_a: Outcomes, outcomes_b: Outcomes) -> None:
        in_either_run = outcomes_a.with_any_status | outcomes_b.with_any_status
        passed_by_both = outcomes_a.passed & outcomes_b.passed
        for module, tests in bitsets.items():
            self.totals[module] += (tests & in_either_run).bit_count()
            self.passed_a[module] += (tests & outcomes_a.passed).bit_count()
            self.passed_b[module] += (tests & outcomes_b.passed).bit_count()
            self.passed_both[module] += (tests & passed_by_both).bit_count()

    def add_unlisted_tests(self, counting: CountingRules, outcomes_a: Outcomes, outcomes_b: Outcomes) -> None:
        statuses_a = counting.counted_unlisted(outcomes_a)
        statuses_b = counting.counted_unlisted(outcomes_b)
        for name in statuses_a | statuses_b:
            module = module_of(name)
            a_passes = statuses_a.get(name) is Status.PASSED
            b_passes = statuses_b.get(name) is Status.PASSED
            self.totals[module] += 1
            self.passed_a[module] += a_passes
            self.passed_b[module] += b_passes
            self.passed_both[module] += a_passes and b_passes

    def differing_modules(self, task_id: str) -> list[DifferingModule]:
        task_total = self.totals.total()
        modules = []
        for name, total in self.totals.items():
            only_a = self.passed_a[name] - self.passed_both[name]
            only_b = self.passed_b[name] - self.passed_both[name]
            if only_a or only_b:
                module = DifferingModule(
                    task=task_id,
                    name=name,
                    total=total,
                    passed_a=self.passed_a[name],
                    passed_b=self.passed_b[name],
                    only_a=only_a,
                    only_b=only_b,
                    difference=(only_a - only_b) / task_total,
                )
                modules.append(module)
        return modules

"""Works out what a board's runs say about the benchmark itself, such as which tests nobody passes."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from leaderboard.core import bitset, reasons
from leaderboard.core.counting import CountingRules
from leaderboard.core.figures import MIN_RESOLVED_SCORE
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.core.statistics import wilson
from leaderboard.core.suite import branch_of
from leaderboard.models import Board, Task
from leaderboard.queries.analysis.matrix import RowLabel, ScoreFigures, ScoreMatrix, score_matrix
from leaderboard.queries.analysis.surprises import Surprise, find_surprises
from leaderboard.queries.analysis.tasks_across_runs import TaskAcrossRuns, tasks_across_runs
from leaderboard.queries.caching import cached

# A run is a near miss if it is at most this many tests short of resolving a task.
NEAR_MISS_MAX_TESTS = 5
_MAX_MODULES_LISTED = 100


@dataclass(frozen=True)
class IgnoredTests:
    """The number of tests that are ignored for one reason. A test can have several reasons."""

    reason: str
    meaning: str
    tests: int


@dataclass(frozen=True)
class UnpassedModule:
    """A test module with tests that no run passes.

    `tests` is the number of its counted tests, and `unpassed` is how many of them no run passes.
    `runs` is the number of runs that have per-test results on the task.
    """

    task: str
    module: str
    unpassed: int
    tests: int
    runs: int


@dataclass(frozen=True)
class NearMiss:
    """The run that comes closest on a task that no run resolves, with the few tests that it does not pass."""

    task: str
    who: RowLabel
    tests: list[str]


@dataclass(frozen=True)
class TaskHealth:
    """What a board's runs show about the tests of one task.

    `ceiling` is the share of the task's tests that some run passes, or the best score if that is higher.

    `unpassed` counts the tests that some run has tried and none has passed.
    """

    task: str
    runs_with_tests: int
    ceiling: float | None
    unpassed: int
    modules: list[UnpassedModule]
    near_miss: NearMiss | None
    surprises: list[Surprise]


@dataclass(frozen=True)
class Health:
    """What a board's runs show about the benchmark itself.

    `best` is what taking the best run on each task would score, and `ceiling` the best run on each test.

    `unpassed` counts the tests that some run has tried and none has passed. `modules` has the 100 test
    modules that are most surely made up of such tests.
    """

    tests: int
    counted_tests: int
    ignored: list[IgnoredTests]
    runs_with_tests: int
    unpassed: int
    modules: list[UnpassedModule]
    best: ScoreFigures | None
    # `ceiling` is what a run would score if it passed every test that at least one run passes.
    ceiling: ScoreFigures | None
    near_misses: list[NearMiss]
    surprises: list[Surprise]


def health(board: Board) -> Health:
    return cached(f"health {board.slug}", lambda: _compute_health(board))


def task_health(task: Task, board: Board) -> TaskHealth:
    matrix = score_matrix(board)
    [task_across_runs] = tasks_across_runs(matrix.single_run_rows, [task.id])
    return _compute_task_health(task_across_runs, matrix, find_surprises(matrix, only_task_id=task.id))


def _compute_health(board: Board) -> Health:
    matrix = score_matrix(board)
    ignored_counts: Counter[str] = Counter()
    run_ids_with_tests: set[str] = set()
    task_reports = []
    for task in tasks_across_runs(matrix.single_run_rows, [task.id for task in matrix.tasks]):
        ignored_counts.update(_count_ignored_by_reason(task.counting))
        run_ids_with_tests.update(task.outcomes_by_run.keys())
        # Surprises are found below, for all the tasks at once.
        task_reports.append(_compute_task_health(task, matrix, surprises=[]))

    best = None
    ceiling = None
    if matrix.scores_by_run:
        best = ScoreFigures.from_scores(np.nan_to_num(matrix.all_scores()).max(axis=0))
        ceiling = ScoreFigures.from_scores(np.array([report.ceiling or 0 for report in task_reports]))

    modules = [module for report in task_reports for module in report.modules]
    near_misses = [report.near_miss for report in task_reports if report.near_miss]
    return Health(
        tests=sum(task.test_count for task in matrix.tasks),
        counted_tests=sum(task.counted_count for task in matrix.tasks),
        ignored=[
            IgnoredTests(reason=reason, meaning=reasons.meaning(reason), tests=count)
            for reason, count in ignored_counts.most_common()
            if count
        ],
        runs_with_tests=len(run_ids_with_tests),
        unpassed=sum(report.unpassed for report in task_reports),
        modules=_by_share_unpassed(modules)[:_MAX_MODULES_LISTED],
        best=best,
        ceiling=ceiling,
        near_misses=sorted(near_misses, key=lambda near_miss: len(near_miss.tests)),
        surprises=find_surprises(matrix),
    )


def _count_ignored_by_reason(counting: CountingRules) -> Counter[str]:
    """Counts the catalogue's ignored tests by reason. `struck` has only those that would otherwise count."""
    suite = counting.suite
    counts = Counter({reason: (bits & suite.listed).bit_count() for reason, bits in suite.ignored.items()})
    counts[reasons.STRUCK] += (suite.expected & ~counting.expected).bit_count()
    return counts


def _compute_task_health(task: TaskAcrossRuns, matrix: ScoreMatrix, surprises: list[Surprise]) -> TaskHealth:
    column = [board_task.id for board_task in matrix.tasks].index(task.task_id)
    scores = [
        float(run_scores[column])
        for run_scores in matrix.scores_by_run.values()
        if not np.isnan(run_scores[column])
    ]

    # A test that was added after every run was imported has not been tried, so it is not called unpassed.
    recorded_by_any_run = bitset.union(outcomes.with_any_status for outcomes in task.outcomes_by_run.values())
    tried = task.counting.expected & recorded_by_any_run
    unpassed = tried & ~task.passed_by_any

    ceiling_candidates = list(scores)
    if tried:
        ceiling_candidates.append(1 - unpassed.bit_count() / tried.bit_count())

    return TaskHealth(
        task=task.task_id,
        runs_with_tests=len(task.outcomes_by_run),
        ceiling=max(ceiling_candidates, default=None),
        unpassed=unpassed.bit_count(),
        modules=_unpassed_modules(task, tried=tried, unpassed=unpassed),
        near_miss=None if MIN_RESOLVED_SCORE in scores else _find_near_miss(task, matrix),
        surprises=surprises,
    )


def module_of(test: str) -> str:
    """Returns a test's name up to its class or function, or its branch if the name has no module.

    For example, `branch/eval.tests.test_io.TestPipe.test_a[x.y]` is in `branch/eval.tests.test_io`.
    """
    name_without_parameters = test.partition("[")[0]
    *parts, _function = name_without_parameters.split(".")
    # A part that starts with a capital is a class. The first part always stays, as it holds the branch.
    while len(parts) > 1 and parts[-1][:1].isupper():
        parts.pop()
    return ".".join(parts) or branch_of(test)


def _unpassed_modules(task: TaskAcrossRuns, tried: int, unpassed: int) -> list[UnpassedModule]:
    """Returns the test modules that hold an unpassed test. `tried` and `unpassed` are bitsets of tests."""
    if not unpassed:
        return []
    names = task.counting.suite.names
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
    return _by_share_unpassed(modules)


def _by_share_unpassed(modules: list[UnpassedModule]) -> list[UnpassedModule]:
    """Sorts modules by the lower Wilson bound of their share of unpassed tests, highest first.

    A large module with a few hard tests therefore comes after one in which most tests are unpassed.
    """

    def sort_key(module: UnpassedModule) -> tuple[float, int]:
        lowest_likely_percent, _ = wilson(100 * module.unpassed / module.tests, module.tests)
        return lowest_likely_percent, module.unpassed

    return sorted(modules, key=sort_key, reverse=True)


def _find_near_miss(task: TaskAcrossRuns, matrix: ScoreMatrix) -> NearMiss | None:
    """Returns the run that is fewest tests short of resolving the task, if it is only a few short."""
    shortfall_by_run = {}
    for run_id, outcomes in task.outcomes_by_run.items():
        tally = task.counting.tally(outcomes)
        # A run that passes nothing is not close, even on a task with very few tests.
        if tally.passed:
            shortfall_by_run[run_id] = tally.total - tally.passed
    if not shortfall_by_run:
        return None
    closest_run_id = min(shortfall_by_run, key=lambda run_id: shortfall_by_run[run_id])
    if shortfall_by_run[closest_run_id] > NEAR_MISS_MAX_TESTS:
        return None

    closest_row = next(row for row in matrix.single_run_rows if row.runs == [closest_run_id])
    return NearMiss(
        task=task.task_id,
        who=RowLabel.from_row(closest_row, matrix.board),
        tests=_counted_tests_not_passed(task.outcomes_by_run[closest_run_id], task.counting),
    )


def _counted_tests_not_passed(outcomes: Outcomes, counting: CountingRules) -> list[str]:
    positions = bitset.to_positions(counting.counted(outcomes) & ~outcomes.passed)
    listed_names = [counting.suite.names[position] for position in positions]
    unlisted = counting.counted_unlisted(outcomes)
    unlisted_names = [name for name, status in unlisted.items() if status is not Status.PASSED]
    return listed_names + unlisted_names

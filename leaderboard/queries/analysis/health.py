"""Works out what a board's runs say about the benchmark itself, such as which tests nobody passes."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from leaderboard.core import bitset, reasons
from leaderboard.core.counting import CountingRules
from leaderboard.models import Board, Strike, Task
from leaderboard.queries.analysis.left_out import (
    LeftOutReason,
    LeftOutRow,
    leave_out,
    runs_without_task_scores,
)
from leaderboard.queries.analysis.matrix import ScoreFigures, ScoreMatrix, score_matrix
from leaderboard.queries.analysis.modules import UnpassedModule, by_share_unpassed, unpassed_modules
from leaderboard.queries.analysis.near_misses import NearMiss, find_near_miss
from leaderboard.queries.analysis.surprises import Surprise, find_surprises
from leaderboard.queries.analysis.tasks_across_runs import TaskAcrossRuns, tasks_across_runs
from leaderboard.queries.caching import cached


@dataclass(frozen=True)
class IgnoredTests:
    """The number of tests that are ignored for one reason. A test can have several reasons."""

    reason: str
    meaning: str
    tests: int


@dataclass(frozen=True)
class TaskHealth:
    """What a board's runs show about the tests of one task.

    `ceiling` is the share, from 0 to 1, of the task's tried tests that at least one run passes. If the best
    run's score is higher, it is that score. A test has been tried if some run has an outcome for it.

    `unpassed` counts the tests that some run has tried and none has passed. `modules` has the test modules
    that contain such tests. `near_miss` is the run that is only a few tests short of being the first to
    resolve the task, if there is one. `surprises` has the task's scores that are far lower than expected.

    `left_out` has the runs that none of these figures use, because they have no task scores.
    """

    task: str
    runs_with_tests: int
    ceiling: float | None
    unpassed: int
    modules: list[UnpassedModule]
    near_miss: NearMiss | None
    surprises: list[Surprise]
    left_out: list[LeftOutRow]


@dataclass(frozen=True)
class Health:
    """What a board's runs show about the benchmark itself.

    `best` has the figures that come from taking the best run on each task. `ceiling` has those that come from
    passing every test that any run passes.

    `unpassed` counts the tests that some run has tried and none has passed. `modules` has the test modules
    that contain such tests. The highest share of unpassed tests comes first, but small modules are marked
    down, so 45 of 50 comes before 1 of 1. There are `module_count` of these modules, but the API lists only
    the first 100 unless it is given `?whole=modules`.

    `near_misses` has, for each task that no run resolves, the closest run if it is only a few tests short.
    `surprises` has the task scores that are far lower than the run's strength and the task's difficulty
    predict.

    `runs_with_scores` counts the runs that have task scores, and `runs_with_tests` those that have per-test
    results on at least one task.

    `left_out` has the runs that none of these figures use, because they have no task scores. Of the other
    runs, `left_out_of_unpassed` has those without per-test results, which `unpassed` needs.
    `left_out_of_surprises` has the partial runs, which are not searched for surprises.
    """

    tests: int
    counted_tests: int
    ignored: list[IgnoredTests]
    runs_with_scores: int
    runs_with_tests: int
    ranked_runs_with_tests: int
    unpassed: int
    module_count: int
    modules: list[UnpassedModule]
    best: ScoreFigures | None
    # `ceiling` is what a run would score if it passed every test that at least one run passes.
    ceiling: ScoreFigures | None
    near_misses: list[NearMiss]
    surprises: list[Surprise]
    left_out: list[LeftOutRow]
    left_out_of_unpassed: list[LeftOutRow]
    left_out_of_surprises: list[LeftOutRow]


def health(board: Board) -> Health:
    return cached(f"health {board.slug}", lambda: _compute_health(board))


def task_health(task: Task, board: Board) -> TaskHealth:
    matrix = score_matrix(board)
    [task_across_runs] = tasks_across_runs(matrix.single_run_rows, [task.id])
    return replace(
        _compute_task_health(task_across_runs, matrix, _tasks_with_local_strikes()),
        surprises=find_surprises(matrix, only_task_id=task.id),
        left_out=runs_without_task_scores(board),
    )


def _tasks_with_local_strikes() -> set[str]:
    """Returns the ids of the tasks on which an admin has overruled the registry's strikes.

    The admin either struck a test that the registry counts, or restored one that the registry strikes.
    """
    return set(Strike.objects.overruling_registry().values_list("task", flat=True))


def _compute_health(board: Board) -> Health:
    matrix = score_matrix(board)
    ignored_counts: Counter[str] = Counter()
    run_ids_with_tests: set[str] = set()
    local_strike_task_ids = _tasks_with_local_strikes()
    task_reports = []
    for task in tasks_across_runs(matrix.single_run_rows, [task.id for task in matrix.tasks]):
        ignored_counts.update(_count_ignored_by_reason(task.counting_rules))
        run_ids_with_tests.update(task.outcomes_by_run.keys())
        task_reports.append(_compute_task_health(task, matrix, local_strike_task_ids))

    best = None
    ceiling = None
    if matrix.scores_by_run:
        best = ScoreFigures.from_scores(np.nan_to_num(matrix.all_scores()).max(axis=0))
        ceiling = ScoreFigures.from_scores(np.array([report.ceiling or 0 for report in task_reports]))

    modules = [module for report in task_reports for module in report.modules]
    near_misses = [report.near_miss for report in task_reports if report.near_miss]
    runs_without_tests = [row for row in matrix.single_run_rows if row.run_ids[0] not in run_ids_with_tests]
    unranked_runs = [row for row in matrix.single_run_rows if not row.rank]
    return Health(
        tests=sum(task.test_count for task in matrix.tasks),
        counted_tests=sum(task.counted_count for task in matrix.tasks),
        ignored=[
            IgnoredTests(reason=reason, meaning=reasons.meaning(reason), tests=count)
            for reason, count in ignored_counts.most_common()
            if count
        ],
        runs_with_scores=len(matrix.scores_by_run),
        runs_with_tests=len(run_ids_with_tests),
        ranked_runs_with_tests=len(run_ids_with_tests - {row.run_ids[0] for row in unranked_runs}),
        unpassed=sum(report.unpassed for report in task_reports),
        module_count=len(modules),
        modules=by_share_unpassed(modules),
        best=best,
        ceiling=ceiling,
        # `most_short` is the upper bound on how many tests the run does not pass, so the closest come first.
        near_misses=sorted(near_misses, key=lambda near_miss: near_miss.most_short),
        surprises=find_surprises(matrix),
        left_out=runs_without_task_scores(board),
        left_out_of_unpassed=leave_out(runs_without_tests, board, LeftOutReason.NO_TEST_RESULTS),
        left_out_of_surprises=leave_out(unranked_runs, board, LeftOutReason.PARTIAL),
    )


def _count_ignored_by_reason(counting: CountingRules) -> Counter[str]:
    """Returns how many of the task's tests do not count, for each reason.

    A struck test is put under the reason "struck" only if the catalogue does not already ignore it.
    """
    suite = counting.suite
    counts = Counter({reason: (bits & suite.listed).bit_count() for reason, bits in suite.ignored.items()})
    counts[reasons.STRUCK] += (suite.expected_bits & ~counting.listed_counted_bits).bit_count()
    return counts


def _compute_task_health(
    task: TaskAcrossRuns, matrix: ScoreMatrix, local_strike_task_ids: set[str]
) -> TaskHealth:
    """Returns the task's health, with `surprises` and `left_out` empty for the caller to fill in."""
    column = [board_task.id for board_task in matrix.tasks].index(task.task_id)
    scores = [
        float(run_scores[column])
        for run_scores in matrix.scores_by_run.values()
        if not np.isnan(run_scores[column])
    ]

    # A test that was added after every run was imported has not been tried, so it is not called unpassed.
    recorded_by_any_run = bitset.union(outcomes.with_any_status for outcomes in task.outcomes_by_run.values())
    tried = task.counting_rules.listed_counted_bits & recorded_by_any_run
    unpassed = tried & ~task.passed_by_any

    ceiling_candidates = list(scores)
    if tried:
        ceiling_candidates.append(1 - unpassed.bit_count() / tried.bit_count())

    return TaskHealth(
        task=task.task_id,
        runs_with_tests=len(task.outcomes_by_run),
        ceiling=max(ceiling_candidates, default=None),
        unpassed=unpassed.bit_count(),
        modules=unpassed_modules(task, tried=tried, unpassed=unpassed),
        near_miss=find_near_miss(
            task, matrix, column, has_local_strikes=task.task_id in local_strike_task_ids
        ),
        surprises=[],
        left_out=[],
    )

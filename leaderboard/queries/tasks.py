"""Reads how the runs of one board do on each task, and on each of a task's tests."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.db.models import Avg, Count, Max, Q

from leaderboard.core import bitset
from leaderboard.core.counting import CountingRules
from leaderboard.core.figures import MIN_RESOLVED_SCORE
from leaderboard.core.flags import FlagCode
from leaderboard.formats.packing import unpack_outcomes
from leaderboard.models import Board, Flag, Result, Run, Strike, Task, TaskSuite
from leaderboard.models.results import ResultQuerySet
from leaderboard.queries.caching import cached


@dataclass(frozen=True)
class TaskSummary:
    """How one task went for those of a board's runs that attempted it."""

    task: Task
    # `attempts` is how many runs have a score on the task, and `solves` is how many of them resolved it.
    attempts: int = 0
    solves: int = 0
    best_score: float | None = None
    mean_score: float | None = None


class TestSummary(NamedTuple):
    """How many of a board's runs pass one test."""

    name: str
    # `reasons` says why the test does not count towards scores. It is empty for a test that counts.
    reasons: list[str]
    # `runs` is how many runs have an outcome for the test. If none has, `passed_by` is None.
    passed_by: int | None
    runs: int
    # This is true if the test counts, some run has an outcome for it, and no run passes it. Runs that are
    # disqualified on the task are ignored here.
    never_passed: bool

    @property
    def counted(self) -> bool:
        return not self.reasons


def all_results_on(board: Board) -> ResultQuerySet:
    """Returns every result of the runs that the board shows, even on tasks that are not the board's."""
    return Result.objects.filter(revision__in=Run.objects.shown_on(board).values("revision"))


def scored_results_on(board: Board) -> ResultQuerySet:
    """Returns the results of the runs that the board shows, without the tasks that they did not attempt."""
    return all_results_on(board).exclude(score=None)


def counting_rules_for(task_id: str) -> CountingRules:
    """Returns which of the task's tests count on this site, with every strike that applies here."""
    suite = TaskSuite.objects.get(pk=task_id).suite
    struck_tests = Strike.objects.active().filter(task=task_id).values_list("test", flat=True)
    return CountingRules(suite=suite, struck=frozenset(struck_tests))


def task_summaries(board: Board) -> list[TaskSummary]:
    return cached(f"tasks {board.slug}", lambda: _summarize_tasks(list(board.tasks.all()), board))


def task_summary(task: Task, board: Board) -> TaskSummary:
    [summary] = _summarize_tasks([task], board)
    return summary


def _summarize_tasks(tasks: list[Task], board: Board) -> list[TaskSummary]:
    tasks_by_id = {task.id: task for task in tasks}
    # A task that no run attempted keeps this empty summary.
    summaries = {task.id: TaskSummary(task=task) for task in tasks}
    totals_by_task = (
        scored_results_on(board)
        .filter(task__in=tasks)
        .values("task")
        .annotate(
            attempts=Count("id"),
            solves=Count("id", filter=Q(score__gte=MIN_RESOLVED_SCORE)),
            best_score=Max("score"),
            mean_score=Avg("score"),
        )
    )
    for totals in totals_by_task:
        task = tasks_by_id[totals["task"]]
        summaries[task.id] = TaskSummary(
            task=task,
            attempts=totals["attempts"],
            solves=totals["solves"],
            best_score=totals["best_score"],
            mean_score=totals["mean_score"],
        )
    return list(summaries.values())


def task_tests(task: Task, board: Board) -> list[TestSummary]:
    """Returns a summary of each test that the catalogue lists for the task.

    Counted tests come before the others. Within each group, the tests that the fewest runs pass come first.
    """
    counting = counting_rules_for(task.id)
    names = counting.suite.names
    pass_counts = np.zeros(len(names), np.int64)
    run_counts = np.zeros(len(names), np.int64)
    disqualifications = Flag.objects.filter(code=FlagCode.DISQUALIFIED, task=task)
    disqualified_revisions = set(disqualifications.values_list("revision", flat=True))
    # These bitsets hold the tests that some run has an outcome for, and those that some run passes.
    # Disqualified runs add to neither.
    tried_bits = 0
    passed_bits = 0
    results_on_task = scored_results_on(board).filter(task=task)
    for revision_id, packed_outcomes in results_on_task.values_list("revision", "packed"):
        if packed_outcomes:
            outcomes = unpack_outcomes(packed_outcomes)
            pass_counts += bitset.to_array(outcomes.passed, len(names))
            run_counts += bitset.to_array(outcomes.with_any_status, len(names))
            if revision_id not in disqualified_revisions:
                tried_bits |= outcomes.with_any_status
                passed_bits |= outcomes.passed
    never_passed_positions = set(
        bitset.to_positions(counting.listed_counted_bits & tried_bits & ~passed_bits)
    )

    reasons_by_position = counting.reasons_to_ignore_by_position()
    tests = [
        TestSummary(
            name=names[position],
            reasons=reasons_by_position.get(position, []),
            passed_by=int(pass_counts[position]) if run_counts[position] else None,
            runs=int(run_counts[position]),
            never_passed=position in never_passed_positions,
        )
        for position in bitset.to_positions(counting.suite.listed)
    ]
    return sorted(tests, key=lambda test: (not test.counted, test.passed_by or 0, test.name))


def ignored_counts_by_reason(tests: list[TestSummary]) -> dict[str, int]:
    """Returns how many tests are ignored for each reason, commonest first. A test can have several."""
    counts = Counter(reason for test in tests for reason in test.reasons)
    return dict(counts.most_common())

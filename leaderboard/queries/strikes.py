"""Finds the tests that an admin could strike, and the struck tests whose strikes could be undone."""

from collections import defaultdict

from django.db.models import Q, QuerySet

from leaderboard.core.counting import CountingRules
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.patterns import TestMatcher
from leaderboard.formats.packing import unpack_unlisted_tests
from leaderboard.models import Result, Run, Strike, TaskSuite


def known_tests(task_id: str) -> set[str]:
    """Returns the names of a task's tests: those in the catalogue, and any others found in its results."""
    task_suite = TaskSuite.objects.filter(pk=task_id).first()
    if task_suite is None:
        raise LeaderboardError(f"There is no task {task_id}.", field="task")
    return set(task_suite.suite.names) | _unlisted_tests(Result.objects.filter(task=task_id))[task_id]


def struck_tests(task_id: str) -> set[str]:
    return set(Strike.objects.active().filter(task=task_id).values_list("test", flat=True))


def _unlisted_tests(results: QuerySet[Result]) -> defaultdict[str, set[str]]:
    """Returns the tests in these results that the catalogue does not list, by task."""
    tests_by_task: defaultdict[str, set[str]] = defaultdict(set)
    for task_id, packed_outcomes in results.values_list("task", "packed").iterator():
        if packed_outcomes:
            tests_by_task[task_id].update(unpack_unlisted_tests(packed_outcomes))
    return tests_by_task


def _public_results() -> QuerySet[Result]:
    # Only public runs are searched for tests to strike. Strikes are public, so striking a test that occurs
    # only in a hidden run would give away that test's name.
    return Result.objects.filter(revision__in=Run.objects.public().values("revision"))


def counted_tests_matching(only_task_id: str | None, matches: TestMatcher) -> dict[str, list[str]]:
    """Returns, by task, the tests that `matches` accepts and that now count towards scores.

    If `only_task_id` is None, every task is searched.
    """
    task_filter = Q(task=only_task_id) if only_task_id else Q()
    struck_by_task = Strike.objects.active().filter(task_filter).tests_by_task()
    unlisted_by_task = _unlisted_tests(_public_results().filter(task_filter))
    tests_by_task = {}
    for task_suite in TaskSuite.objects.filter(task_filter).order_by("task_id"):
        task_id = task_suite.task_id
        counting = CountingRules(task_suite.suite, struck_by_task[task_id])
        unlisted = [
            test for test in unlisted_by_task[task_id] if not counting.reasons_to_ignore_unlisted(test)
        ]
        tests = sorted(filter(matches, counting.counted_names() + unlisted))
        if tests:
            tests_by_task[task_id] = tests
    return tests_by_task


def counted_unlisted_tests(task_id: str, counting: CountingRules) -> list[str]:
    """Returns the tests that count for a public run although the catalogue does not list them."""
    unlisted = _unlisted_tests(_public_results().filter(task=task_id))[task_id]
    return [test for test in unlisted if not counting.reasons_to_ignore_unlisted(test)]


def struck_tests_matching(only_task_id: str | None, matches: TestMatcher) -> dict[str, list[str]]:
    """Returns the matching tests that are struck, by task. Without a task's id, every task is searched."""
    strikes = Strike.objects.active()
    if only_task_id:
        strikes = strikes.filter(task=only_task_id)
    tests_by_task = defaultdict(list)
    for task_id, test in strikes.values_list("task", "test"):
        if matches(test):
            tests_by_task[task_id].append(test)
    return dict(tests_by_task)

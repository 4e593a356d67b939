"""Finds the tests that an admin could strike, or count again."""

from collections import defaultdict

from django.db.models import QuerySet

from leaderboard.core.counting import CountingRules
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.patterns import TestMatcher
from leaderboard.formats.packing import unpack_outcomes
from leaderboard.models import Result, Run, Strike, Task, TaskSuite
from leaderboard.queries.tasks import counting_for


def known_tests(task_id: str) -> set[str]:
    """Returns the names of a task's tests: the catalogue's, and those that only some result has."""
    task_suite = TaskSuite.objects.filter(pk=task_id).first()
    if task_suite is None:
        raise LeaderboardError(f"There is no task {task_id}.", field="task")
    return set(task_suite.suite.names) | _unlisted_tests(Result.objects.filter(task=task_id))


def struck_tests(task_id: str) -> set[str]:
    return set(Strike.objects.active().filter(task=task_id).values_list("test", flat=True))


def _unlisted_tests(results: QuerySet[Result]) -> set[str]:
    """Returns the tests in these results that the catalogue does not list."""
    names: set[str] = set()
    for packed in results.values_list("packed", flat=True):
        if packed:
            names.update(unpack_outcomes(packed).unlisted)
    return names


def counted_tests_matching(only_task_id: str | None, matches: TestMatcher) -> dict[str, list[str]]:
    """Returns the matching tests that count, by task. Without a task's id, every task is searched."""
    task_ids = [only_task_id] if only_task_id else list(Task.objects.values_list("id", flat=True))
    tests_by_task = {}
    for task_id in task_ids:
        tests = sorted(filter(matches, _counted_tests(task_id)))
        if tests:
            tests_by_task[task_id] = tests
    return tests_by_task


def _counted_tests(task_id: str) -> list[str]:
    counting = counting_for(task_id)
    ignored_positions = counting.reasons()
    listed = [name for position, name in enumerate(counting.suite.names) if position not in ignored_positions]
    return listed + counted_unlisted_tests(task_id, counting)


def counted_unlisted_tests(task_id: str, counting: CountingRules) -> list[str]:
    """Returns the tests that count for a public run although the catalogue does not list them."""
    # A strike is public, so it must not give away a name that only a hidden run has.
    public_results = Result.objects.filter(task=task_id, revision__in=Run.objects.public().values("revision"))
    return [name for name in _unlisted_tests(public_results) if not counting.unlisted_reasons(name)]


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

"""Strikes tests from every run's score, and undoes such strikes."""

from collections.abc import Collection, Mapping, Set
from typing import NamedTuple

from leaderboard.actions.history import checked_reason, record_strikes
from leaderboard.actions.rescoring import rescore
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.suite import Suite, branch_of
from leaderboard.models import Strike, TaskSuite
from leaderboard.models.events import REGISTRY_REASON
from leaderboard.queries.history import first_few_tests
from leaderboard.queries.strikes import known_tests, struck_tests

_ACTIVATED_STRIKES_REASON = (
    "The registry struck these tests earlier, but this site went on counting them by mistake, although its "
    "history said that they were struck."
)


class RegistryStrikeChanges(NamedTuple):
    """How many tests the registry has added to its strikes, and removed from them, since the last sync."""

    added: int
    removed: int


def strike(tests_by_task: Mapping[str, Collection[str]], reason: str) -> int:
    """Strikes the tests, and returns how many of them were not struck before."""
    reason = checked_reason(reason)
    new_strikes: list[Strike] = []
    no_longer_counted = {}
    with write_transaction():
        struck_before = Strike.objects.active().filter(task__in=tests_by_task).tests_by_task()
        for task_id, tests in tests_by_task.items():
            suite = _suite_of(task_id)
            _check_tests_exist(task_id, tests, suite)
            newly_struck = sorted(set(tests) - struck_before[task_id])
            if not newly_struck:
                continue
            for test in newly_struck:
                new_strikes.append(Strike(task_id=task_id, test=test, local=True, reason=reason))
            no_longer_counted[task_id] = _without_ignored(newly_struck, suite)
        if new_strikes:
            _upsert(new_strikes, fields=["local", "reason"])
            rescore(*no_longer_counted)
            record_strikes(struck=no_longer_counted, counted_again={}, reason=reason)
    return len(new_strikes)


def unstrike(tests_by_task: Mapping[str, Collection[str]], reason: str) -> int:
    """Undoes the tests' strikes, and returns how many of them were struck before.

    If the registry made a strike, no later sync strikes that test again. If only an admin made it, the strike
    is deleted, so the site follows the registry if it strikes that test later.
    """
    reason = checked_reason(reason)
    changed_count = 0
    counted_again = {}
    with write_transaction():
        for task_id, tests in tests_by_task.items():
            undone_tests = sorted(set(tests) & struck_tests(task_id))
            if not undone_tests:
                continue
            registry_tests = set(
                Strike.objects.made_by_registry().filter(task=task_id).values_list("test", flat=True)
            )
            # `local` is the admin's decision. False overrules the registry's strike. None means no decision,
            # and such a row is deleted below.
            undone_strikes = [
                Strike(
                    task_id=task_id, test=test, local=False if test in registry_tests else None, reason=reason
                )
                for test in undone_tests
            ]
            _upsert(undone_strikes, fields=["local", "reason"])
            counted_again[task_id] = _without_ignored(undone_tests, _suite_of(task_id))
            changed_count += len(undone_tests)
        if changed_count:
            rescore(*counted_again)
            _delete_strikes_without_effect()
            record_strikes(struck={}, counted_again=counted_again, reason=reason)
    return changed_count


def set_registry_strikes(tests_by_task: Mapping[str, Set[str]]) -> RegistryStrikeChanges:
    """Replaces the registry's strikes from the last sync with these tests. Admins' decisions stay."""
    added_count = 0
    removed_count = 0
    no_longer_counted = {}
    counted_again = {}
    with write_transaction():
        earlier_tests_by_task = Strike.objects.made_by_registry().tests_by_task()
        for task_id in sorted({*tests_by_task, *earlier_tests_by_task}):
            tests = set(tests_by_task.get(task_id, ()))
            earlier_tests = earlier_tests_by_task[task_id]
            if tests == earlier_tests:
                continue
            struck_before = struck_tests(task_id)
            changed_strikes = [
                Strike(task_id=task_id, test=test, in_registry=test in tests)
                for test in sorted(tests ^ earlier_tests)
            ]
            _upsert(changed_strikes, fields=["in_registry"])
            # An admin's decision about a test overrules the registry's, so not every change above alters what
            # this site counts. The struck tests are read again, so that the history names only real changes.
            struck_after = struck_tests(task_id)
            suite = _suite_of(task_id)
            no_longer_counted[task_id] = _without_ignored(struck_after - struck_before, suite)
            counted_again[task_id] = _without_ignored(struck_before - struck_after, suite)
            added_count += len(tests - earlier_tests)
            removed_count += len(earlier_tests - tests)
        if added_count or removed_count:
            rescore(*no_longer_counted)
            _delete_strikes_without_effect()
            record_strikes(struck=no_longer_counted, counted_again=counted_again, reason=REGISTRY_REASON)
    return RegistryStrikeChanges(added=added_count, removed=removed_count)


def apply_repaired_strikes() -> None:
    """Rescores the tasks whose strikes a data migration made active, and says so in the history.

    An earlier release went on counting some tests that the registry had struck. The migration makes those
    strikes active, but leaves the scores to this function.
    """
    with write_transaction():
        activated_strikes = Strike.objects.awaiting_rescoring()
        tests_by_task = activated_strikes.tests_by_task()
        if not tests_by_task:
            return
        # The migration marked these strikes by leaving a `reason` on them, so this removes the mark.
        activated_strikes.update(reason="")
        rescore(*tests_by_task)
        no_longer_counted = {}
        for task_id, tests in tests_by_task.items():
            no_longer_counted[task_id] = _without_ignored(tests, _suite_of(task_id))
        record_strikes(struck=no_longer_counted, counted_again={}, reason=_ACTIVATED_STRIKES_REASON)


def _suite_of(task_id: str) -> Suite:
    task_suite = TaskSuite.objects.filter(pk=task_id).first()
    if task_suite is None:
        raise LeaderboardError(f"There is no task {task_id}.", field="task")
    return task_suite.suite


def _check_tests_exist(task_id: str, tests: Collection[str], suite: Suite) -> None:
    unlisted_tests = {test for test in tests if test not in suite.positions}
    # `known_tests` unpacks every result on the task, so it is asked only about tests that the suite lacks.
    unknown_tests = sorted(unlisted_tests - known_tests(task_id)) if unlisted_tests else []
    if unknown_tests:
        raise LeaderboardError(f"{task_id} has no test {first_few_tests(unknown_tests)}.")


def _without_ignored(tests: Collection[str], suite: Suite) -> list[str]:
    """Returns the tests that the catalogue does not ignore, sorted. Only their strikes affect a score."""
    ignored_bits = suite.all_ignored

    def is_ignored(test: str) -> bool:
        if test in suite.positions:
            test_bit = 1 << suite.positions[test]
            return bool(ignored_bits & test_bit)
        return bool(suite.reason_to_ignore_branch(branch_of(test)))

    return sorted(test for test in tests if not is_ignored(test))


def _upsert(strikes: list[Strike], fields: list[str]) -> None:
    """Inserts the strikes. Where a test already has one, only these fields of it change."""
    Strike.objects.bulk_create(
        strikes, update_conflicts=True, update_fields=fields, unique_fields=["task", "test"]
    )


def _delete_strikes_without_effect() -> None:
    """Deletes the rows that are not in the registry and have no admin's decision."""
    Strike.objects.filter(in_registry=False, local=None).delete()

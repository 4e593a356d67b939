"""Striking tests from every run's score, and counting them again."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Set
from typing import NamedTuple

from leaderboard.actions.history import checked_reason, record_event
from leaderboard.actions.rescoring import rescore
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.display import first_few, plural, shortened
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Event, Strike
from leaderboard.queries.strikes import known_tests, struck_tests

_REGISTRY_REASON = "The registry's ignored_tests.json changed."
_MAX_SHOWN_NAME_LENGTH = 200


class RegistryStrikeChanges(NamedTuple):
    added: int
    removed: int


def strike(tests_by_task: Mapping[str, Collection[str]], reason: str) -> int:
    """Strikes the tests, and returns how many of them were not struck before."""
    reason = checked_reason(reason)
    changed_count = 0
    with write_transaction():
        for task_id, tests in tests_by_task.items():
            unknown_tests = sorted(set(tests) - known_tests(task_id))
            if unknown_tests:
                raise LeaderboardError(f"{task_id} has no test {_first_few_names(unknown_tests)}.")
            newly_struck = sorted(set(tests) - struck_tests(task_id))
            _store_decision(task_id, newly_struck, struck=True, reason=reason)
            _rescore_and_record(Event.Kind.STRUCK, task_id, newly_struck, reason)
            changed_count += len(newly_struck)
    return changed_count


def unstrike(tests_by_task: Mapping[str, Collection[str]], reason: str) -> int:
    """Undoes the tests' strikes, whatever later syncs say. Returns how many of them were struck before."""
    reason = checked_reason(reason)
    changed_count = 0
    with write_transaction():
        for task_id, tests in tests_by_task.items():
            counted_again = sorted(set(tests) & struck_tests(task_id))
            _store_decision(task_id, counted_again, struck=False, reason=reason)
            _rescore_and_record(Event.Kind.UNSTRUCK, task_id, counted_again, reason)
            changed_count += len(counted_again)
    return changed_count


def set_registry_strikes(tests_by_task: Mapping[str, Set[str]]) -> RegistryStrikeChanges:
    """Replaces the registry's strikes from the last sync with these tests. Admins' decisions stay."""
    added_count = 0
    removed_count = 0
    with write_transaction():
        earlier_tests_by_task = defaultdict(set)
        for task_id, test in Strike.objects.official().values_list("task", "test"):
            earlier_tests_by_task[task_id].add(test)
        for task_id in sorted({*tests_by_task, *earlier_tests_by_task}):
            tests = tests_by_task.get(task_id, set())
            earlier_tests = earlier_tests_by_task[task_id]
            added = sorted(tests - earlier_tests)
            removed = sorted(earlier_tests - tests)
            changed = [
                Strike(task_id=task_id, test=test, in_registry=test in tests) for test in added + removed
            ]
            _upsert(changed, fields=["in_registry"])
            _rescore_and_record(Event.Kind.STRUCK, task_id, added, _REGISTRY_REASON)
            _rescore_and_record(Event.Kind.UNSTRUCK, task_id, removed, _REGISTRY_REASON)
            added_count += len(added)
            removed_count += len(removed)
        # A Strike that is not in the registry and has no admin's decision has no effect, so it is deleted.
        Strike.objects.filter(in_registry=False, local=None).delete()
    return RegistryStrikeChanges(added=added_count, removed=removed_count)


def _store_decision(task_id: str, tests: list[str], struck: bool, reason: str) -> None:
    """Stores an admin's decision for or against striking the tests."""
    strikes = [Strike(task_id=task_id, test=test, local=struck, reason=reason) for test in tests]
    _upsert(strikes, fields=["local", "reason"])


def _upsert(strikes: list[Strike], fields: list[str]) -> None:
    """Inserts the strikes. Where a test already has one, only these fields of it change."""
    Strike.objects.bulk_create(
        strikes, update_conflicts=True, update_fields=fields, unique_fields=["task", "test"]
    )


def _rescore_and_record(kind: Event.Kind, task_id: str, tests: list[str], reason: str) -> None:
    if tests:
        rescore(task_id)
        record_event(
            kind, f"{plural(len(tests), 'test')}: {_first_few_names(tests)}", task=task_id, reason=reason
        )


def _first_few_names(tests: list[str]) -> str:
    return first_few([shortened(test, _MAX_SHOWN_NAME_LENGTH) for test in tests])

"""Removing tests from every run's score, and putting them back."""

from collections.abc import Collection, Mapping, Set

from leaderboard.actions.history import checked_reason, record_event
from leaderboard.actions.rescoring import rescore
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.display import first_few, plural, shortened
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Event, Strike
from leaderboard.queries.strikes import known_tests

Tests = Mapping[str, Collection[str]]

_BY_REGISTRY = "The registry's ignored_tests.json changed."


def strike(tests: Tests, reason: str) -> int:
    """Takes each task's tests. Returns how many were not struck before."""
    reason, count = checked_reason(reason), 0
    with write_transaction():
        for task, names in tests.items():
            if unknown := sorted(set(names) - known_tests(task)):
                raise LeaderboardError(f"{task} has no test {_listed(unknown)}.")
            active = Strike.objects.active().filter(task=task).values_list("test", flat=True)
            new = sorted(set(names) - set(active))
            _upsert(
                [Strike(task_id=task, test=name, local=True, reason=reason) for name in new],
                "local",
                "reason",
            )
            count += _settle(Event.Kind.STRUCK, task, new, reason)
    return count


def unstrike(tests: Tests, reason: str) -> int:
    """A strike by the registry stays undone, whatever later syncs say."""
    reason, count = checked_reason(reason), 0
    with write_transaction():
        for task, names in tests.items():
            active = Strike.objects.active().filter(task=task).values_list("test", flat=True)
            undone = sorted(set(names) & set(active))
            _upsert(
                [Strike(task_id=task, test=n, local=False, reason=reason) for n in undone], "local", "reason"
            )
            count += _settle(Event.Kind.UNSTRUCK, task, undone, reason)
    return count


def follow_registry(listed: Mapping[str, Set[str]]) -> tuple[int, int]:
    """Makes the registry's strikes these. Returns how many were added and removed."""
    added = removed = 0
    with write_transaction():
        stored: dict[str, set[str]] = {}
        for task, test in Strike.objects.official().values_list("task", "test"):
            stored.setdefault(task, set()).add(test)
        for task in sorted({*listed, *stored}):
            now, before = listed.get(task, set()), stored.get(task, set())
            changed = now ^ before
            _upsert(
                [Strike(task_id=task, test=name, in_registry=name in now) for name in changed], "in_registry"
            )
            added += _settle(Event.Kind.STRUCK, task, sorted(now - before), _BY_REGISTRY)
            removed += _settle(Event.Kind.UNSTRUCK, task, sorted(before - now), _BY_REGISTRY)
        Strike.objects.filter(in_registry=False, local=None).delete()
    return added, removed


def _upsert(strikes: list[Strike], *fields: str) -> None:
    Strike.objects.bulk_create(
        strikes, update_conflicts=True, update_fields=fields, unique_fields=["task", "test"]
    )


def _settle(kind: Event.Kind, task: str, tests: list[str], reason: str) -> int:
    if tests:
        rescore(task)
        record_event(kind, f"{plural(len(tests), 'test')}: {_listed(tests)}", task=task, reason=reason)
    return len(tests)


def _listed(tests: list[str]) -> str:
    return first_few([shortened(test, 200) for test in tests])

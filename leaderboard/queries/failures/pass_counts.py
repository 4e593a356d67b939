"""Counts the passed tests of each module, and of each kind of test.

A module is a Python file of tests. The kinds are `help`, `errors` and `other`. A counted test is one that
counts towards the score.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from leaderboard.core.failures.names import Kind, kind_of, module_of
from leaderboard.core.outcomes import Status
from leaderboard.queries.single_tests import TestOutcome


@dataclass(frozen=True)
class PassCount:
    """How many of a group's counted tests pass."""

    name: str
    passed: int
    total: int

    @property
    def unpassed(self) -> int:
        return self.total - self.passed

    @property
    def score(self) -> float | None:
        """The share that passes, from 0 to 1. It is None for a group without tests."""
        return self.passed / self.total if self.total else None


@dataclass(frozen=True)
class ModuleCount(PassCount):
    """How many of a module's counted tests pass. Its name is `branch/module`."""


@dataclass(frozen=True)
class KindCount(PassCount):
    """How many counted tests of one kind pass. A test's kind is guessed from its name."""

    name: Kind


def count_by_module(tests: Iterable[TestOutcome]) -> list[ModuleCount]:
    """Returns the modules that have counted tests, starting with the one that has the most failures."""
    passed: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    for test in tests:
        if test.counted:
            module = module_of(test.name)
            totals[module] += 1
            passed[module] += test.status is Status.PASSED
    modules = [ModuleCount(name=name, passed=passed[name], total=total) for name, total in totals.items()]
    return sorted(modules, key=lambda module: (-module.unpassed, module.passed, module.name))


def count_by_kind(tests: Iterable[TestOutcome]) -> list[KindCount]:
    """Returns a count for every kind, even one that has no counted tests."""
    passed: Counter[Kind] = Counter()
    totals: Counter[Kind] = Counter()
    for test in tests:
        if test.counted:
            kind = kind_of(test.name)
            totals[kind] += 1
            passed[kind] += test.status is Status.PASSED
    return [KindCount(name=kind, passed=passed[kind], total=totals[kind]) for kind in Kind]

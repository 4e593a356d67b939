"""Describes a task's tests, and which of them the catalogue ignores."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from leaderboard.core import bitset
from leaderboard.core.reasons import IGNORED_BRANCH, UNKNOWN_BRANCH

# A test's name has or lacks this prefix, depending on which folder pytest takes as its root.
ROOT_FOLDER_PREFIX = "eval."


@dataclass(frozen=True)
class Branch:
    """One test branch as a catalogue describes it. Its test names lack the `branch/` prefix."""

    tests: Sequence[str]
    # The name of each ignored test maps to the reasons for ignoring it.
    ignored_tests: Mapping[str, Sequence[str]] = field(default_factory=dict)
    ignored: bool = False


def branch_of(test: str) -> str:
    """Returns the branch from a test's full name, which has the form `branch/test`."""
    return test.partition("/")[0]


def under_other_root_folder(name: str) -> str:
    """Turns a test's `name` into `eval.name`, and `eval.name` into `name`."""
    if name.startswith(ROOT_FOLDER_PREFIX):
        return name.removeprefix(ROOT_FOLDER_PREFIX)
    return f"{ROOT_FOLDER_PREFIX}{name}"


@dataclass(frozen=True)
class Suite:
    """Every test that a task has ever had, and what the current catalogue says of each."""

    # Names are only ever appended, because stored results refer to tests by position.
    names: list[str] = field(default_factory=list)
    # `listed` is the bitset of the tests that the current catalogue lists. A bitset is an integer in which
    # bit i stands for the test `names[i]`.
    listed: int = 0
    # Each reason for ignoring tests maps to the bitset of those tests.
    ignored: dict[str, int] = field(default_factory=dict)
    branches: frozenset[str] = frozenset()
    ignored_branches: frozenset[str] = frozenset()

    @cached_property
    def positions(self) -> dict[str, int]:
        """Returns each test's position by its name."""
        return dict(zip(self.names, range(len(self.names)), strict=True))

    @cached_property
    def all_ignored(self) -> int:
        """Returns the bitset of the tests that are ignored for any reason."""
        return bitset.union(self.ignored.values())

    @property
    def expected_bits(self) -> int:
        """Returns the bitset of the tests that every result should have: those listed and not ignored."""
        return self.listed & ~self.all_ignored

    def names_in(self, test_bitset: int) -> set[str]:
        """Returns the full names of the tests in a bitset, such as `listed`."""
        return {self.names[position] for position in bitset.to_positions(test_bitset)}

    def reason_to_ignore_branch(self, branch: str) -> str | None:
        """Returns why no test of the branch counts, or None if its tests may count."""
        if branch not in self.branches:
            return UNKNOWN_BRANCH
        if branch in self.ignored_branches:
            return IGNORED_BRANCH
        return None

    def updated(self, branches: Mapping[str, Branch]) -> "Suite":
        """Returns this suite as a newer catalogue describes it. Every known test keeps its position."""
        # `setdefault` below gives a new test the next free position.
        positions = dict(self.positions)
        listed_positions: list[int] = []
        ignored_positions: dict[str, list[int]] = defaultdict(list)
        for branch_name, branch in branches.items():
            for test in branch.tests:
                listed_positions.append(positions.setdefault(f"{branch_name}/{test}", len(positions)))
            for test, reasons in branch.ignored_tests.items():
                for reason in reasons:
                    position = positions.setdefault(f"{branch_name}/{test}", len(positions))
                    ignored_positions[reason].append(position)

        for test, position in positions.items():
            test_branch = branches.get(branch_of(test))
            if test_branch is None:
                ignored_positions[UNKNOWN_BRANCH].append(position)
            elif test_branch.ignored:
                ignored_positions[IGNORED_BRANCH].append(position)

        return Suite(
            names=list(positions),
            listed=bitset.from_positions(listed_positions),
            ignored={
                reason: bitset.from_positions(ignored_positions[reason])
                for reason in sorted(ignored_positions)
            },
            branches=frozenset(branches),
            ignored_branches=frozenset(name for name, branch in branches.items() if branch.ignored),
        )

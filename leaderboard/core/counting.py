"""Decides which of a task's tests count, and so what a result scores."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from leaderboard.core import bitset
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.core.reasons import STRUCK
from leaderboard.core.suite import Suite, branch_of


class Tally(NamedTuple):
    """How many of a result's tests count, and how many of those passed."""

    passed: int
    total: int

    @property
    def score(self) -> float:
        return self.passed / self.total if self.total else 0.0


@dataclass(frozen=True)
class CountingRules:
    """Counts the tests of one task. A test counts unless the catalogue ignores it or it is struck."""

    suite: Suite
    # `struck` holds the names of the struck tests, and may include names that are not in the suite.
    struck: Set[str] = frozenset()

    @cached_property
    def _struck_bits(self) -> int:
        if not self.struck:
            return 0
        suite = self.suite
        return bitset.from_positions(suite.positions[name] for name in self.struck if name in suite.positions)

    @cached_property
    def _countable_bits(self) -> int:
        return ~(self.suite.all_ignored | self._struck_bits)

    @property
    def listed_counted_bits(self) -> int:
        """Returns the bitset of the tests that the catalogue lists and that count."""
        return self.suite.expected_bits & ~self._struck_bits

    def counted(self, outcomes: Outcomes) -> int:
        """Returns the bitset of the tests that count for a result, among those that the suite knows."""
        return outcomes.with_any_status & self._countable_bits

    def counted_names(self) -> list[str]:
        """Returns the names of the suite's tests that are neither ignored nor struck."""
        names = self.suite.names
        every_test = (1 << len(names)) - 1
        return [names[position] for position in bitset.to_positions(every_test & self._countable_bits)]

    def counted_unlisted(self, outcomes: Outcomes) -> dict[str, Status]:
        """Returns the tests that count for a result although the suite does not know them."""
        return {
            name: status
            for name, status in outcomes.unlisted.items()
            if not self.reasons_to_ignore_unlisted(name)
        }

    def tally(self, outcomes: Outcomes) -> Tally:
        counted = self.counted(outcomes)
        passed = (counted & outcomes.passed).bit_count()
        total = counted.bit_count()
        if outcomes.unlisted:
            unlisted_statuses = list(self.counted_unlisted(outcomes).values())
            passed += unlisted_statuses.count(Status.PASSED)
            total += len(unlisted_statuses)
        return Tally(passed, total)

    def reasons_to_ignore_by_position(self) -> dict[int, list[str]]:
        """Returns why each test does not count, by its position in the suite. Counted tests are omitted."""
        reasons_by_position: dict[int, list[str]] = defaultdict(list)
        for reason, bits in [*self.suite.ignored.items(), (STRUCK, self._struck_bits)]:
            for position in bitset.to_positions(bits):
                reasons_by_position[position].append(reason)
        return dict(reasons_by_position)

    def reasons_to_ignore_unlisted(self, test: str) -> list[str]:
        """Returns the reasons for not counting a test that is not in the suite, or [] if the test counts."""
        reasons = []
        branch_reason = self.suite.reason_to_ignore_branch(branch_of(test))
        if branch_reason:
            reasons.append(branch_reason)
        if test in self.struck:
            reasons.append(STRUCK)
        return reasons

"""Scores a task whose tests have different weights, as they do through a lens."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from math import fsum
from typing import NamedTuple

from leaderboard.core.counting import CountingRules
from leaderboard.core.outcomes import Outcomes, Status

_DEFAULT_WEIGHT = 1.0


class WeightingRule(NamedTuple):
    """One rule of a lens: a weight, and the tests of one task that the rule matches.

    `suite_tests` is the bitset of the matching tests in the task's suite. `unlisted_tests` names the matching
    tests that a result reports but the suite does not know, and which therefore have no bit.
    """

    suite_tests: int
    unlisted_tests: Set[str]
    weight: float


class WeightedTally(NamedTuple):
    """The weight of a result's counted tests, and the weight of those among them that passed."""

    passed: float
    total: float

    @property
    def score(self) -> float:
        return self.passed / self.total if self.total else 0.0


class Weighting:
    """Weighs the tests of one task. A test has the weight of the last rule that matches it, or else 1."""

    def __init__(self, counting: CountingRules, rules: Sequence[WeightingRule]) -> None:
        self._counting = counting
        self._unlisted_weights = {test: rule.weight for rule in rules for test in rule.unlisted_tests}
        self._bits_by_weight: dict[float, int] = defaultdict(int)
        all_tests = (1 << len(counting.suite.names)) - 1
        unmatched_tests = all_tests
        for rule in reversed(rules):
            if rule.suite_tests & unmatched_tests:
                self._bits_by_weight[rule.weight] |= rule.suite_tests & unmatched_tests
                unmatched_tests &= ~rule.suite_tests
        self._bits_by_weight[_DEFAULT_WEIGHT] |= unmatched_tests
        # This is the bitset of the tests whose weight is not 1, apart from those that the suite ignores.
        self._reweighed_tests = (
            all_tests & ~self._bits_by_weight[_DEFAULT_WEIGHT] & ~counting.suite.all_ignored
        )
        # This caches a bitset's subtotals, one for each weight: three tests of weight 2 and five of weight 1
        # give [6.0, 5.0]. The same tests count for nearly every run, so the same bitset comes up often.
        self._subtotals_by_bitset: dict[int, list[float]] = {}

    def reweighs(self, outcomes: Outcomes) -> bool:
        """Returns whether any test of the result may have a weight other than 1.

        If none has, the result's weighted score is the same as its ordinary score.
        """
        if self._reweighed_tests and self._reweighed_tests & outcomes.with_any_status:
            return True
        return bool(self._unlisted_weights and outcomes.unlisted)

    def tally(self, outcomes: Outcomes) -> WeightedTally:
        counted = self._counting.counted(outcomes)
        # Most results have no unlisted tests, and this short cut gives them the same sums sooner.
        if not outcomes.unlisted:
            return WeightedTally(
                passed=fsum(self._subtotals(counted & outcomes.passed)), total=fsum(self._subtotals(counted))
            )
        unlisted = self._counting.counted_unlisted(outcomes)
        unlisted_passes = [name for name, status in unlisted.items() if status is Status.PASSED]
        return WeightedTally(
            passed=self._total_weight(counted & outcomes.passed, unlisted_passes),
            total=self._total_weight(counted, unlisted),
        )

    def _total_weight(self, suite_tests: int, unlisted_tests: Iterable[str]) -> float:
        """Adds up the weights of the suite's tests in a bitset, and of other tests given by name."""
        unlisted_weights = [self._unlisted_weights.get(test, _DEFAULT_WEIGHT) for test in unlisted_tests]
        return fsum(self._subtotals(suite_tests) + unlisted_weights)

    def _subtotals(self, suite_tests: int) -> list[float]:
        """Returns, for each distinct weight, that weight times the number of the bitset's tests with it."""
        subtotals = self._subtotals_by_bitset.get(suite_tests)
        if subtotals is None:
            subtotals = [
                weight * (bits & suite_tests).bit_count() for weight, bits in self._bits_by_weight.items()
            ]
            self._subtotals_by_bitset[suite_tests] = subtotals
        return subtotals

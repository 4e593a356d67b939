"""Scores a task whose tests have different weights, as they do through a lens."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import fsum
from typing import NamedTuple

from leaderboard.core import bitset
from leaderboard.core.counting import CountingRules
from leaderboard.core.outcomes import Outcomes, Status

_DEFAULT_WEIGHT = 1.0


class WeightingRule(NamedTuple):
    """A rule gives its weight to every test whose name it matches."""

    matches: Callable[[str], bool]
    weight: float


class WeightedTally(NamedTuple):
    """The weight of a result's counted tests, and the weight of those among them that passed."""

    passed: float
    total: float

    @property
    def score(self) -> float:
        return self.passed / self.total if self.total else 0.0


class Weighting:
    """Weighs the tests of one task. A test weighs 1, unless rules match it: the last of those applies."""

    def __init__(self, counting: CountingRules, rules: Sequence[WeightingRule]) -> None:
        self._counting = counting
        self._rules_last_first = rules[::-1]
        positions_by_weight = defaultdict(list)
        for position, name in enumerate(counting.suite.names):
            positions_by_weight[self._weight_of(name)].append(position)
        self._bits_by_weight = {
            weight: bitset.from_positions(positions) for weight, positions in positions_by_weight.items()
        }

    def tally(self, outcomes: Outcomes) -> WeightedTally:
        counted = self._counting.counted(outcomes)
        unlisted = self._counting.counted_unlisted(outcomes)
        unlisted_passes = [name for name, status in unlisted.items() if status is Status.PASSED]
        return WeightedTally(
            passed=self._total_weight(counted & outcomes.passed, unlisted_passes),
            total=self._total_weight(counted, unlisted),
        )

    def _weight_of(self, test: str) -> float:
        for rule in self._rules_last_first:
            if rule.matches(test):
                return rule.weight
        return _DEFAULT_WEIGHT

    def _total_weight(self, listed_tests: int, unlisted_tests: Iterable[str]) -> float:
        """Adds up the weights of the suite's tests in a bitset, and of other tests given by name."""
        weights = [
            weight * (bits & listed_tests).bit_count() for weight, bits in self._bits_by_weight.items()
        ]
        weights += [self._weight_of(test) for test in unlisted_tests]
        return fsum(weights)

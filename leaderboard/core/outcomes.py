"""Records how each test of one task ended in one run."""

from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import compress, repeat

import numpy as np

from leaderboard.core import bitset
from leaderboard.core.suite import Suite

_NO_POSITION = -1


class Status(StrEnum):
    """A status says how one test ended. Pages list tests in the order of these members."""

    # `_MEANINGS`, below, says how the statuses differ.
    FAILURE = "failure"
    ERROR = "error"
    SYSTEM_ERROR = "system_error"
    NOT_PASSED = "not_passed"
    NOT_RUN = "not_run"
    ABSENT = "absent"
    SKIPPED = "skipped"
    PASSED = "passed"

    @property
    def label(self) -> str:
        return "Failed" if self is Status.FAILURE else self.replace("_", " ").capitalize()

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    Status.FAILURE: "The program did not do what the test expects.",
    Status.ERROR: "The test broke down before it could give a verdict.",
    Status.SYSTEM_ERROR: "The evaluator could not read the test's outcome.",
    Status.NOT_PASSED: "The submitted scores say that it did not pass, but not why.",
    Status.NOT_RUN: "The evaluator never reached the test.",
    Status.ABSENT: "The submitted files do not mention the test.",
    Status.SKIPPED: "The test skipped itself, which is not a pass.",
    Status.PASSED: "The program did what the test expects.",
}


@dataclass(frozen=True)
class Outcomes:
    """The statuses of all the tests of one result."""

    # Each status maps to the bitset of the suite's tests that ended with it.
    bits: dict[Status, int]
    # Tests that the suite does not know have no bit, so their statuses are kept by name.
    unlisted: dict[str, Status] = field(default_factory=dict)

    @classmethod
    def from_statuses(cls, status_by_test: Mapping[str, Status], suite: Suite) -> "Outcomes":
        """Builds outcomes from the status of each test that a file names.

        A test that the catalogue lists and does not ignore, but that the file omits, gets the status ABSENT.
        """
        return cls(bits={}, unlisted=dict(status_by_test)).placed_in(suite)._with_absent_tests(suite)

    @classmethod
    def from_passes(cls, passed_by_test: Mapping[str, bool], suite: Suite) -> "Outcomes":
        """Builds outcomes as `from_statuses` does, from a file that says only whether each test passed.

        It uses NumPy arrays for speed, because a sync reads millions of test outcomes in this form.
        """
        positions = np.fromiter(map(suite.positions.get, passed_by_test, repeat(_NO_POSITION)), np.intp)
        has_passed = np.frombuffer(bytes(passed_by_test.values()), np.bool_)
        is_known = positions != _NO_POSITION
        bits = {}
        for status, has_status in ((Status.PASSED, has_passed), (Status.NOT_PASSED, ~has_passed)):
            is_member = np.zeros(len(suite.names), np.bool_)
            is_member[positions[is_known & has_status]] = True
            if is_member.any():
                bits[status] = bitset.from_array(is_member)
        unlisted = {}
        if not is_known.all():
            for test in compress(passed_by_test, ~is_known):
                unlisted[test] = Status.PASSED if passed_by_test[test] else Status.NOT_PASSED
        return cls(bits=bits, unlisted=unlisted)._with_absent_tests(suite)

    def _with_absent_tests(self, suite: Suite) -> "Outcomes":
        absent = suite.expected & ~self.with_any_status
        if not absent:
            return self
        return Outcomes(bits={**self.bits, Status.ABSENT: absent}, unlisted=self.unlisted)

    @property
    def passed(self) -> int:
        """Returns the bitset of the suite's tests that passed."""
        return self.bits.get(Status.PASSED, 0)

    @property
    def absent(self) -> int:
        """Returns the bitset of the tests that the submitted files should mention, but do not."""
        return self.bits.get(Status.ABSENT, 0)

    @property
    def with_any_status(self) -> int:
        """Returns the bitset of the tests that have a status, including those marked absent."""
        return bitset.union(self.bits.values())

    def placed_in(self, suite: Suite) -> "Outcomes":
        """Returns a copy in which each test that the suite knows has moved from `unlisted` to `bits`."""
        position_of = suite.positions.get
        positions_by_status: dict[Status, list[int]] = defaultdict(list)
        still_unlisted = {}
        for name, status in self.unlisted.items():
            position = position_of(name)
            if position is None:
                still_unlisted[name] = status
            else:
                positions_by_status[status].append(position)
        bits = {
            status: self.bits.get(status, 0) | bitset.from_positions(positions_by_status[status])
            for status in {*self.bits, *positions_by_status}
        }
        return Outcomes(bits=bits, unlisted=still_unlisted)

    def without_unlisted(self, tests: Set[str]) -> "Outcomes":
        """Returns a copy without the given tests, which are tests that the suite does not know."""
        remaining = {name: status for name, status in self.unlisted.items() if name not in tests}
        return Outcomes(bits=self.bits, unlisted=remaining)

    def status_of(self, test: str, suite: Suite) -> Status | None:
        """Returns how the test ended, or None if this result says nothing about it."""
        position = suite.positions.get(test)
        if position is None:
            return self.unlisted.get(test)
        for status, bits in self.bits.items():
            if (bits >> position) & 1:
                return status
        return None

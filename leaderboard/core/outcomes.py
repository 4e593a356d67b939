"""Records how each test of one task ended in one run."""

from collections import defaultdict
from collections.abc import Mapping, Set
from enum import StrEnum
from itertools import repeat

import msgspec
import numpy as np

from leaderboard.core import bitset
from leaderboard.core.suite import Suite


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


# A sync reads millions of outcomes, so each becomes a one-byte code that NumPy can handle. NOT_PASSED
# must be 0 and PASSED 1, because `from_passes` uses a file's False and True as their codes. None stands for a
# test that the file does not mention.
_CODE_BY_STATUS: dict[Status | None, int] = {
    status: code
    for code, status in enumerate(dict.fromkeys([Status.NOT_PASSED, Status.PASSED, *Status, None]))
}


# This class is a Struct because a page may unpack tens of thousands, and a dataclass is slower to make.
class Outcomes(msgspec.Struct, frozen=True, gc=False):
    """The statuses of all the tests of one result."""

    # Each status maps to the bitset of the suite's tests that ended with it.
    bits: dict[Status, int]
    # Tests that the suite does not know have no bit, so their statuses are kept by name.
    unlisted: dict[str, Status] = {}

    @classmethod
    def from_statuses(cls, status_by_test: Mapping[str, Status], suite: Suite) -> "Outcomes":
        """Builds outcomes from the status of each test that a file names.

        A test that the catalogue lists and does not ignore, but that the file omits, gets the status ABSENT.
        """
        statuses = map(status_by_test.get, suite.names)
        codes = bytes(map(_CODE_BY_STATUS.__getitem__, statuses))
        unlisted = {test: status_by_test[test] for test in _unlisted_tests(status_by_test, codes, suite)}
        return cls(bits=_bitsets_of(codes), unlisted=unlisted)._with_absent_tests(suite)

    @classmethod
    def from_passes(cls, passed_by_test: Mapping[str, bool], suite: Suite) -> "Outcomes":
        """Builds outcomes as `from_statuses` does, from a file that says only whether each test passed."""
        codes = bytes(map(passed_by_test.get, suite.names, repeat(_CODE_BY_STATUS[None])))
        unlisted = {
            test: Status.PASSED if passed_by_test[test] else Status.NOT_PASSED
            for test in _unlisted_tests(passed_by_test, codes, suite)
        }
        return cls(bits=_bitsets_of(codes), unlisted=unlisted)._with_absent_tests(suite)

    def _with_absent_tests(self, suite: Suite) -> "Outcomes":
        absent = suite.expected_bits & ~self.with_any_status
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

    def with_known_tests_as_bits(self, suite: Suite) -> "Outcomes":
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


def _bitsets_of(codes: bytes) -> dict[Status, int]:
    """Returns the bitset of each status that occurs, given the code of each test in the suite's order."""
    code_array = np.frombuffer(codes, np.uint8)
    return {
        status: bitset.from_array(code_array == code)
        for status, code in _CODE_BY_STATUS.items()
        if status is not None and code in codes
    }


def _unlisted_tests(tests_in_file: Mapping[str, object], codes: bytes, suite: Suite) -> list[str]:
    """Returns the file's tests that the suite lacks. `codes` shows whether there are any to look for."""
    known_count = len(codes) - codes.count(_CODE_BY_STATUS[None])
    return [] if known_count == len(tests_in_file) else sorted(tests_in_file.keys() - suite.names)

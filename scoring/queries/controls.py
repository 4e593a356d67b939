"""Sums up a control, which is the result of a task's original program on the task's own tests.

Only the tests that count today are included. A strike or a new catalogue may have changed which those are
since the control was made.
"""

from collections.abc import Set

import msgspec

from leaderboard.core.counting import CountingRules
from leaderboard.core.suite import branch_of
from scoring.models import Control


class ControlSummary(msgspec.Struct, frozen=True, kw_only=True):
    """How the original program fared in the environment in which a solution was tested.

    These fields are stored as JSON, so their names must not change.
    """

    control_id: int
    # `counted` is the number of the task's tests that count, and `failed` is how many the original failed.
    counted: int
    failed: int
    likely_cause: str

    @property
    def description(self) -> str:
        if not self.failed:
            return f"The original program passes all {self.counted:,} counted tests here."
        failures = f"The original program fails {self.failed:,} of the {self.counted:,} counted tests here."
        return f"{failures} {self.likely_cause}"


def counted_tests(counting: CountingRules) -> set[str]:
    """Returns the names of the tests that the catalogue lists and that count."""
    return counting.suite.names_in(counting.listed_counted_bits)


def counted_failures(control: Control, counting: CountingRules) -> set[str]:
    """Returns the counted tests that the original fails."""
    return counted_tests(counting).intersection(control.failed_tests)


def summarise_control(control: Control, failures: Set[str], counting: CountingRules) -> ControlSummary:
    """Returns the control's summary. `failures` must be what `counted_failures` returned for it."""
    return ControlSummary(
        control_id=control.pk,
        counted=counting.listed_counted_bits.bit_count(),
        failed=len(failures),
        likely_cause=control.likely_cause if failures else "",
    )


def wholly_failed_branches(failures: Set[str], counting: CountingRules) -> set[str]:
    """Returns the branches in which every counted test is among the failures."""
    branches_with_a_pass = {branch_of(test) for test in counted_tests(counting) - failures}
    return {branch_of(test) for test in failures} - branches_with_a_pass

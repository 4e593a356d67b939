"""Decides which tests to ignore: those that the original does not always pass, or that the dummy passes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from leaderboard.core.reasons import DUMMY_PASS, GOLD_FAIL, GOLD_FLAKY
from scoring.harness.records import HarnessResult

_PASSED = "passed"
# ProgramBench gives this status to a test that is missing from the JUnit XML.
_NOT_RUN = "not_run"


@dataclass(frozen=True, kw_only=True)
class TestObservation:
    """How one test ended for the original, and for the dummy, which is a program that does nothing."""

    # The original has one status for each time that it was tested.
    original_statuses: list[str]
    # The test gave this message when the original first failed it. It is blank if there was none.
    failure_message: str
    dummy_passed: bool

    @property
    def had_result_every_time(self) -> bool:
        """Whether the test had a result each time that the original was tested."""
        return _NOT_RUN not in self.original_statuses

    @property
    def reasons_to_ignore(self) -> list[str]:
        """Why the test should be ignored, in the terms of ProgramBench, which calls the original "gold"."""
        reasons = []
        if _PASSED not in self.original_statuses:
            reasons.append(GOLD_FAIL)
        elif set(self.original_statuses) != {_PASSED}:
            reasons.append(GOLD_FLAKY)
        if self.dummy_passed:
            reasons.append(DUMMY_PASS)
        return reasons


def observations_by_test(
    original_results: Sequence[HarnessResult], dummy_result: HarnessResult
) -> dict[str, TestObservation]:
    """Returns an observation for each test, by its `branch/test` name, in the order of those names."""
    original_runs = [_entries_by_test(result) for result in original_results]
    passed_by_dummy = dummy_result.passed_tests()
    observations = {}
    # Some tests may appear in the dummy's results and not in the original's. One that the dummy passes needs
    # an observation, so that tests.json ignores it. Otherwise it would count for a solution, as unlisted
    # tests do.
    for test in sorted(passed_by_dummy.union(*original_runs)):
        entries = [run.get(test, {"status": _NOT_RUN, "extra": {}}) for run in original_runs]
        messages = (entry["extra"].get("message", "") for entry in entries if entry["status"] != _PASSED)
        observations[test] = TestObservation(
            original_statuses=[entry["status"] for entry in entries],
            failure_message=next(messages, ""),
            dummy_passed=test in passed_by_dummy,
        )
    return observations


def _entries_by_test(result: HarnessResult) -> dict[str, dict[str, Any]]:
    """Returns each test's entry in the eval.json. Of a test that is listed twice, the last entry counts."""
    return {f"{entry['branch']}/{entry['name']}": entry for entry in result.eval_json["test_results"]}

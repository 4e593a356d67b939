"""Tells a task's author what calibrating it found."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from leaderboard.core.display import first_few, plural, shortened
from leaderboard.core.names import one_line
from leaderboard.core.reasons import DUMMY_PASS, GOLD_FAIL, GOLD_FLAKY, meaning
from leaderboard.core.suite import branch_of
from leaderboard.formats.catalogue import TESTS_FILE, TaskSpec
from scoring.calibration.observations import TestObservation

_MAX_TESTS_SHOWN_FOR_A_REASON = 10
_MAX_MESSAGE_LENGTH = 100


@dataclass(frozen=True, kw_only=True)
class TaskReport:
    # The two specs are the task as its old and its new tests.json describe it.
    old_spec: TaskSpec
    new_spec: TaskSpec
    # Each test's full name, `branch/test`, maps to how the original and the dummy fared on it.
    observations: Mapping[str, TestObservation]
    # These branches gave no results for the program that does nothing.
    branches_without_dummy_results: list[str]

    @cached_property
    def counted_tests(self) -> set[str]:
        return self.observations.keys() - _ignored_tests(self.new_spec)

    def lines(self) -> list[str]:
        all_tests = plural(len(self.observations), "test")
        heading = f"{self.new_spec.id}: {len(self.counted_tests):,} of {all_tests} count."
        return [heading, *self.details()]

    def details(self) -> list[str]:
        """Returns indented lines that say which tests are ignored, and what else the author should know."""
        warnings = [f"Warning: {warning}" for warning in self._warnings()]
        return [
            f"  {line}"
            for line in [*self._ignored_by_calibration(), *self._fate_of_formerly_ignored_tests(), *warnings]
        ]

    def _ignored_by_calibration(self) -> Iterator[str]:
        tests_by_reason = defaultdict(list)
        for test, observation in self.observations.items():
            for reason in observation.reasons_to_ignore:
                tests_by_reason[reason].append(test)
        for reason in (GOLD_FAIL, GOLD_FLAKY, DUMMY_PASS):
            tests = tests_by_reason[reason]
            if tests:
                yield f"{reason} ({len(tests):,}): {meaning(reason)}"
            for test in tests[:_MAX_TESTS_SHOWN_FOR_A_REASON]:
                failure = "" if reason == DUMMY_PASS else f" ({_describe_failure(self.observations[test])})"
                yield f"  {one_line(test)}{failure}"
            if len(tests) > _MAX_TESTS_SHOWN_FOR_A_REASON:
                yield f"  and {len(tests) - _MAX_TESTS_SHOWN_FOR_A_REASON:,} more, which {TESTS_FILE} lists"

    def _fate_of_formerly_ignored_tests(self) -> Iterator[str]:
        """Yields what became of the tests that the old tests.json ignored."""
        tests_calibration_keeps = {
            test for test, observation in self.observations.items() if not observation.reasons_to_ignore
        }
        ignored_by_author = sorted(tests_calibration_keeps - self.counted_tests)
        if ignored_by_author:
            yield f"Ignored for your own reasons alone: {first_few(ignored_by_author)}."
        counted_again = sorted(self.counted_tests & _ignored_tests(self.old_spec))
        if counted_again:
            yield f"Ignored by an earlier calibration, and counted again: {first_few(counted_again)}."

    def _warnings(self) -> Iterator[str]:
        branches = set(map(branch_of, self.observations))
        unknown_tests = sorted(
            test
            for test in _ignored_tests(self.new_spec) - self.observations.keys()
            if branch_of(test) in branches
        )
        if unknown_tests:
            yield f"{TESTS_FILE} ignores {first_few(unknown_tests)}, but no such test ran."
        sometimes_missing_tests = [
            test for test, observation in self.observations.items() if not observation.had_result_every_time
        ]
        if sometimes_missing_tests:
            yield (
                f"Some runs lacked {first_few(sometimes_missing_tests)}. "
                "Give each test a name that never changes, "
                f"because a test that {TESTS_FILE} does not list counts for a solution."
            )
        useless_branches = sorted(branches - set(map(branch_of, self.counted_tests)))
        if useless_branches and self.counted_tests:
            yield f"No test counts in the branch {first_few(useless_branches)}."
        if self.branches_without_dummy_results:
            yield (
                f"The branch {first_few(self.branches_without_dummy_results)} gave no results for a program "
                f"that does nothing, so none of its tests is ignored as {DUMMY_PASS}."
            )


def _ignored_tests(spec: TaskSpec) -> set[str]:
    """Returns the tests that tests.json ignores by name, each as `branch/test`.

    A test is not included merely because its whole branch is ignored.
    """
    return {f"{name}/{test}" for name, branch in spec.branches.items() for test in branch.ignored_tests}


def _describe_failure(observation: TestObservation) -> str:
    """Returns the original's statuses and the test's message, as in `failure in 3 runs: assert 1 == 2`."""
    status_counts = Counter(observation.original_statuses)
    statuses = ", ".join(f"{status} in {plural(count, 'run')}" for status, count in status_counts.items())
    message = shortened(one_line(observation.failure_message), _MAX_MESSAGE_LENGTH)
    return f"{statuses}: {message}" if message else statuses

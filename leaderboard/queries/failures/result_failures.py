"""Sums up where one result fails: by module, by kind of test and by failure message."""

from dataclasses import dataclass

from leaderboard.queries.failure_text import ResultDetails
from leaderboard.queries.failures.message_groups import MessageGroup, message_groups
from leaderboard.queries.failures.pass_counts import KindCount, ModuleCount, count_by_kind, count_by_module
from leaderboard.queries.single_tests import TestOutcome

_MAX_MESSAGE_GROUPS = 100


@dataclass(frozen=True)
class ResultFailures:
    """Where a result fails, among its counted tests: those that count towards its score.

    `has_tests` is false, and the lists are empty, if the result has no per-test outcomes. `modules` has the
    pass count of each Python module of tests. `kinds` has that of each kind of test, such as error handling,
    which is guessed from a test's name.

    Tests that fail with similar messages form a group. `message_group_count` is the number of groups, and
    `messages` has the largest 100. `without_message` is the number of counted tests that did not pass and
    have no failure text.
    """

    has_tests: bool
    modules: list[ModuleCount]
    kinds: list[KindCount]
    messages: list[MessageGroup]
    message_group_count: int
    without_message: int


def result_failures(tests: list[TestOutcome], details: ResultDetails) -> ResultFailures:
    """Sums up a result's failures. Pass all of its tests, with `message_group` filled in."""
    modules = count_by_module(tests)
    groups = message_groups(tests, details)
    unpassed_count = sum(module.unpassed for module in modules)
    return ResultFailures(
        has_tests=bool(tests),
        modules=modules,
        kinds=count_by_kind(tests) if tests else [],
        messages=groups[:_MAX_MESSAGE_GROUPS],
        message_group_count=len(groups),
        without_message=unpassed_count - sum(group.count for group in groups),
    )

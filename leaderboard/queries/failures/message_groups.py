"""Groups a result's failures by pattern, which is a failure's message with values such as numbers masked."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass

from leaderboard.core.display import shortened, without_colour_codes
from leaderboard.queries.failure_text import ResultDetails
from leaderboard.queries.single_tests import TestOutcome

_GROUP_ID_LENGTH = 12
_MAX_EXAMPLE_LENGTH = 500


@dataclass(frozen=True)
class MessageGroup:
    """Counted tests that did not pass, and whose messages differ only in values such as numbers.

    To list these tests, pass `id` as the query parameter `message_group`. `example_test` names one of them,
    and `example` is the start of its message.
    """

    id: str
    pattern: str
    count: int
    example: str
    example_test: str


def group_id_of(test: TestOutcome, details: ResultDetails) -> str:
    """Returns the id of the test's group, or "" if it is in none. An id depends only on the pattern."""
    pattern = details.message_pattern(test) if test.counted else ""
    return hashlib.sha256(pattern.encode()).hexdigest()[:_GROUP_ID_LENGTH] if pattern else ""


def with_message_groups(tests: list[TestOutcome], details: ResultDetails) -> list[TestOutcome]:
    """Returns the tests with their `message_group` filled in."""
    if not details.has_failure_text:
        return tests
    return [test._replace(message_group=group_id_of(test, details)) for test in tests]


def message_groups(tests: list[TestOutcome], details: ResultDetails) -> list[MessageGroup]:
    """Returns the groups, largest first. Pass tests that have been through `with_message_groups`."""
    tests_by_group = defaultdict(list)
    for test in tests:
        if test.message_group:
            tests_by_group[test.message_group].append(test)
    groups = [_describe_group(members, details) for members in tests_by_group.values()]
    return sorted(groups, key=lambda group: (-group.count, group.pattern))


def _describe_group(members: list[TestOutcome], details: ResultDetails) -> MessageGroup:
    example_test = members[0]
    failure = details.failure(example_test)
    assert failure is not None
    message = shortened(failure.message.strip() or failure.headline, _MAX_EXAMPLE_LENGTH)
    return MessageGroup(
        id=example_test.message_group,
        pattern=details.message_pattern(example_test),
        count=len(members),
        example=without_colour_codes(message),
        example_test=example_test.name,
    )

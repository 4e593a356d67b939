import random

import pytest

from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.core.suite import Branch, Suite

SUITE = Suite().updated({"b": Branch(tests=list("abcdefghijk"), ignored_tests={"c": ["flaky"]})})


@pytest.mark.parametrize("suite", [SUITE, Suite()], ids=["usual", "empty"])
def test_passes_give_the_outcomes_that_their_statuses_would(suite):
    generator = random.Random(0)
    names = [*SUITE.names, "b/unlisted", "other/a"]
    for _ in range(300):
        tests = generator.sample(names, generator.randint(0, len(names)))
        passed_by_test = {test: generator.random() < 0.5 for test in tests}
        statuses = {test: Status.PASSED if passed_by_test[test] else Status.NOT_PASSED for test in tests}
        assert Outcomes.from_passes(passed_by_test, suite) == Outcomes.from_statuses(statuses, suite)


def test_every_test_keeps_the_status_that_its_file_gave():
    generator = random.Random(0)
    names = [*SUITE.names, "b/unlisted", "other/a"]
    stated_statuses = [status for status in Status if status is not Status.ABSENT]
    absent_by_default = dict.fromkeys(SUITE.names_in(SUITE.expected_bits), Status.ABSENT)
    for _ in range(100):
        tests = generator.sample(names, generator.randint(0, len(names)))
        statuses = {test: generator.choice(stated_statuses) for test in tests}
        outcomes = Outcomes.from_statuses(statuses, SUITE)
        for name in names:
            assert outcomes.status_of(name, SUITE) is statuses.get(name, absent_by_default.get(name))

"""A difference of exactly a tolerance is within it, however floating-point numbers round it."""

import numpy as np
import pytest

from leaderboard.core.claims import check_claim
from leaderboard.core.near_copies import find_near_copies
from leaderboard.core.outcomes import Outcomes
from leaderboard.core.suite import Suite


def test_scores_that_are_one_point_apart_are_close():
    percents = np.arange(10, 90)
    [near_copy] = find_near_copies(percents / 100, np.array([percents + 1, percents + 1.01]) / 100)
    assert (near_copy.run_index, near_copy.close_task_count) == (0, 80)


@pytest.mark.parametrize(("claim", "agrees"), [(0.062, True), (0.063, True), (0.0631, False)])
def test_a_claim_may_round_one_sixteenth_either_way(claim, agrees):
    suite = Suite(names=[f"branch/test_{number}" for number in range(16)], listed=2**16 - 1)
    outcomes = Outcomes.from_passes({name: name == "branch/test_0" for name in suite.names}, suite)
    assert check_claim(claim, outcomes, suite).agrees is agrees

"""Checks the tests of two rows against their definitions, by trying every case."""

from itertools import product
from math import comb

import numpy as np
import pytest

from leaderboard.core import statistics
from leaderboard.core.leads import Lead, comparison_sentence


def test_fishers_test_adds_up_every_split_that_is_no_likelier():
    tasks = 7
    for first, second in product(range(tasks + 1), repeat=2):
        successes = first + second
        splits = [comb(tasks, count) * comb(tasks, successes - count) for count in range(successes + 1)]
        expected = sum(ways for ways in splits if ways <= splits[first]) / sum(splits)
        assert statistics.fisher(first, second, tasks) == pytest.approx(expected)


@pytest.mark.parametrize("sixths", [[6, 3, 3, -2, 4, 0, 6], [3, -3], [0, 0], [-1, -6, -6, -2, 1]])
def test_the_permutation_test_adds_up_every_choice_of_signs(sixths):
    sums = [abs(np.dot(signs, sixths)) for signs in product((-1, 1), repeat=len(sixths))]
    expected = sum(total >= abs(sum(sixths)) for total in sums) / len(sums)
    assert statistics.paired_permutation(np.array(sixths) / 6) == pytest.approx(expected)


def test_the_permutation_test_of_single_runs_is_mcnemars():
    gaps = np.array([1.0] * 20 + [-1.0] * 2 + [0.0] * 178)
    assert statistics.paired_permutation(gaps) == pytest.approx(statistics.mcnemar(20, 2))


def test_a_clear_lead_on_few_tasks_says_which_figures_had_too_few():
    leads = {"Resolved": Lead.SECOND, "pass rate": Lead.UNCLEAR}
    sentence = comparison_sentence(leads, first_name="A", second_name="B", paired=True, few_tasks=True)
    assert sentence == "B is clearly ahead on Resolved, with too few tasks to tell on pass rate."

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

from leaderboard.core import statistics
from leaderboard.core.figures import Figures
from leaderboard.core.ranking import ranks


@pytest.mark.parametrize(
    ("count", "interval"), [(0, (0, 1.88)), (1, (0.09, 2.78)), (9, (2.39, 8.33)), (27, (9.45, 18.93))]
)
def test_wilson_for_200_tasks(count, interval):
    assert statistics.wilson(count / 2, 200) == pytest.approx(interval, abs=0.005)


@given(st.integers(1, 500), st.floats(0, 1))
def test_wilson_agrees_with_statsmodels(tasks, share):
    count = round(share * tasks)
    theirs = [100 * bound for bound in proportion_confint(count, tasks, method="wilson")]
    assert statistics.wilson(100 * count / tasks, tasks) == pytest.approx(theirs, abs=1e-9)


@given(st.integers(0, 150), st.integers(0, 150))
def test_mcnemar_agrees_with_statsmodels(a, b):
    assert statistics.mcnemar(a, b) == pytest.approx(mcnemar([[5, a], [b, 7]], exact=True).pvalue)


@settings(max_examples=10)
@given(st.integers(0, 999), st.sampled_from([30, 200]))
def test_the_bootstrap_agrees_with_scipy(seed, tasks):
    gaps = np.subtract(*np.random.default_rng(seed).beta(0.7, 0.5, (2, tasks)))
    theirs = stats.bootstrap((gaps,), np.mean, method="percentile", rng=seed).confidence_interval
    ours = statistics.interval(statistics.resampled_means(gaps))
    assert ours == pytest.approx(theirs, abs=0.04 * (theirs.high - theirs.low))


def test_the_intervals_of_many_rows_are_numpys_percentiles_of_each():
    rows = np.random.default_rng(0).beta(0.7, 0.5, (3, 200))
    for row, ends in zip(rows, statistics.resampled_intervals(rows), strict=True):
        assert ends == pytest.approx(statistics.interval(100 * statistics.resampled_means(row)), abs=1e-9)


@given(st.lists(st.booleans(), min_size=1, max_size=8), st.data())
def test_pass_at_k_is_the_mean_over_every_choice_of_runs(runs, data):
    k = data.draw(st.integers(1, len(runs)))
    assert statistics.pass_at_k(len(runs), sum(runs), k) == pytest.approx(
        np.mean(list(map(any, combinations(runs, k))))
    )


@given(st.lists(st.tuples(*[st.sampled_from([0, 0.005, 0.5, 1])] * 3), min_size=1, max_size=8))
def test_without_noise_a_range_is_the_official_rank(rows):
    figures = (np.tile(column, (3, 1)) for column in np.array(rows, float).T)
    assert statistics.rank_ranges(*figures) == [
        (rank, rank) for rank in ranks([Figures(*row) for row in rows])
    ]

"""Estimates the uncertainty of figures, with tasks as the samples. docs/statistics.md states each method.

A resample is one bootstrap sample: as many tasks as there are, drawn at random with replacement.
"""

from functools import lru_cache
from math import comb, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

RESAMPLES = 10_000
SIGNIFICANCE = 0.05
# Resampling fewer tasks than this gives intervals that are far too narrow.
MIN_TASKS_TO_RESAMPLE = 10
# The seed is fixed so that a page changes only when its data does.
_RESAMPLING_SEED = 0
_Z_SCORE = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)
_INTERVAL_PERCENTILES = [100 * SIGNIFICANCE / 2, 100 - 100 * SIGNIFICANCE / 2]
# To rank a board's rows, their Resolved, Almost and pass rate are packed into one 64-bit sort key. For that,
# each is turned from a share between 0 and 1 into a whole number between 0 and the number here.
_RESOLVED_AND_ALMOST_STEPS = 10**5
_PASS_RATE_STEPS = 10**8
# The permutation test needs whole numbers, so it rounds each gap between two rows to a multiple of 1/840. A
# row's value on a task is the share of its runs that succeed there, such as 2/3. Every number from 1 to 8
# divides 840, so the rounding loses nothing for rows of up to eight runs.
_GAP_STEPS = 840


def wilson(percent: float, tasks: int) -> tuple[float, float]:
    """Returns the ends of the Wilson 95% interval for a percentage that was measured on `tasks` tasks."""
    share = percent / 100
    correction = _Z_SCORE**2 / tasks
    centre = share + correction / 2
    half_width = sqrt(correction * share * (1 - share) + correction**2 / 4)
    # At the extremes the formula would miss 0 and 100 by a rounding error.
    low = 0.0 if share <= 0 else 100 * (centre - half_width) / (1 + correction)
    high = 100.0 if share >= 1 else 100 * (centre + half_width) / (1 + correction)
    return low, high


def mcnemar(only_a: int, only_b: int) -> float:
    """Returns the exact two-sided p-value of McNemar's test of two runs.

    `only_a` and `only_b` count the tasks on which only the first run, or only the second, succeeds.
    """
    disagreements = only_a + only_b
    possible_splits = 1 << disagreements
    splits_in_one_tail = sum(comb(disagreements, count) for count in range(min(only_a, only_b) + 1))
    return min(1.0, 2 * splits_in_one_tail / possible_splits)


def paired_permutation(gaps: Floats) -> float:
    """Returns the exact two-sided p-value of a paired permutation test of two rows.

    A gap is the difference between the rows on one task, from -1 to 1. The null hypothesis is that each gap
    is as likely to have either sign. Where every gap is -1, 0 or 1, this is McNemar's test.
    """
    integer_gaps = np.rint(gaps * _GAP_STEPS).astype(np.int64)
    integer_gaps = integer_gaps[integer_gaps != 0]
    if not integer_gaps.size:
        return 1.0
    integer_gaps //= np.gcd.reduce(integer_gaps)
    # Each row has a total of the gaps in its favour. The test statistic is the smaller of the two.
    smaller_total = int(min(integer_gaps[integer_gaps > 0].sum(), -integer_gaps[integer_gaps < 0].sum()))

    # `chances[total]` is the chance that, with random signs, the positive gaps add up to that total.
    chances = np.zeros(smaller_total + 1)
    chances[0] = 1
    for size in np.abs(integer_gaps):
        chances[size:] = chances[size:] + chances[:-size]
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def fisher(successes_a: int, successes_b: int, tasks: int) -> float:
    """Returns the two-sided p-value of Fisher's exact test of two runs, each on `tasks` tasks."""
    successes = successes_a + successes_b
    # Both runs have the same number of tasks, so the distribution is symmetric and one tail is doubled.
    splits_in_one_tail = sum(
        comb(tasks, count) * comb(tasks, successes - count)
        for count in range(min(successes_a, successes_b) + 1)
    )
    return min(1.0, 2 * splits_in_one_tail / comb(2 * tasks, successes))


def pass_at_k(runs: int, successes: int, k: int) -> float:
    """Returns the chance that at least one of k runs, drawn without replacement, succeeds.

    They are drawn from `runs` runs, of which `successes` succeeded.
    """
    return 1 - comb(runs - successes, k) / comb(runs, k)


@lru_cache(maxsize=4)
def _draw_counts(task_count: int) -> NDArray[np.uint8]:
    """Returns how often each resample (a row) draws each task (a column)."""
    # The legacy generator gives the same numbers in every version of numpy.
    generator = np.random.RandomState(_RESAMPLING_SEED)
    equal_chances = [1 / task_count] * task_count
    return generator.multinomial(task_count, equal_chances, RESAMPLES).astype(np.uint8)


def resampled_means(values: Floats) -> Floats:
    """Returns the mean of each row of `values` in each resample of the tasks.

    `values` has a column for each task. The result is indexed by resample, and then by the row of `values`.
    All rows are scored on the same resamples, so their means can be compared.
    """
    task_count = values.shape[-1]
    means: Floats = _draw_counts(task_count) @ values.T / task_count
    return means


def interval(resampled: Floats) -> tuple[float, float]:
    """Returns the ends of the middle 95% of a figure's resampled values."""
    low, high = np.percentile(resampled, _INTERVAL_PERCENTILES)
    return float(low), float(high)


def resampled_intervals(values: Floats) -> list[tuple[float, float]]:
    """Takes rows of per-task shares, and returns the interval of each row's mean, as percentages."""
    task_count = values.shape[-1]
    # Unlike in `resampled_means`, each row's resamples lie together in memory, so they are quick to sort.
    totals = values @ _draw_counts(task_count).astype(np.float64).T
    totals.sort(axis=1)
    # A percentile lies between two neighbours of the sorted totals, so only those need to become percentages.
    positions = np.array(_INTERVAL_PERCENTILES) / 100 * (RESAMPLES - 1)
    below = positions.astype(int)
    percents_below = totals[:, below] / task_count * 100
    percents_above = totals[:, below + 1] / task_count * 100
    lows, highs = (percents_below + (percents_above - percents_below) * (positions - below)).T.tolist()
    return list(zip(lows, highs, strict=True))


def rank_ranges(resolved: Floats, almost: Floats, pass_rate: Floats) -> list[tuple[int, int]]:
    """Returns each row's best and worst rank over the middle 95% of the resamples.

    Each argument holds shares from 0 to 1, indexed by resample and then by the board's row.
    """
    sort_keys = np.zeros(resolved.shape, np.int64)
    for shares, steps in (
        (resolved, _RESOLVED_AND_ALMOST_STEPS),
        (almost, _RESOLVED_AND_ALMOST_STEPS),
        (pass_rate, _PASS_RATE_STEPS),
    ):
        sort_keys *= steps + 1
        sort_keys += np.rint(shares * steps).astype(np.int64)
    # The ranks are indexed by row first, because numpy finds percentiles faster in adjacent memory.
    ranks_by_row = np.empty(sort_keys.T.shape, np.int32)
    for resample, resample_keys in enumerate(sort_keys):
        ranks_by_row[:, resample] = _ranks_in_resample(resample_keys)
    ranks_by_row.sort(axis=1)
    best_ranks, worst_ranks = np.percentile(ranks_by_row, _INTERVAL_PERCENTILES, axis=1, method="nearest")
    return [(int(best), int(worst)) for best, worst in zip(best_ranks, worst_ranks, strict=True)]


def _ranks_in_resample(sort_keys: NDArray[np.int64]) -> NDArray[np.intp]:
    """Returns each row's rank, which is 1 plus the number of rows with a higher key."""
    order = np.argsort(sort_keys)
    ascending_keys = sort_keys[order]
    ranks = np.empty_like(order)
    # `searchsorted` is several times faster when the keys that it looks up are themselves sorted.
    ranks[order] = 1 + len(sort_keys) - np.searchsorted(ascending_keys, ascending_keys, side="right")
    return ranks


def expected_scores(scores: Floats) -> Floats:
    """Predicts each score as the task's mean, plus how far the run is above the tasks' means on average.

    `scores` has a row for each run and a column for each task, with NaN where there is no score.
    """
    has_score = ~np.isnan(scores)
    task_means = np.nansum(scores, axis=0) / np.maximum(has_score.sum(axis=0), 1)
    run_leads = np.nansum(scores - task_means, axis=1) / np.maximum(has_score.sum(axis=1), 1)
    expected: Floats = np.clip(task_means + run_leads[:, np.newaxis], 0, 1)
    return expected

"""The benchmarks time their work and report their targets through these functions."""

import statistics
import time

missed_targets = []


def seconds_taken(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(*measurements, rounds):
    """Calls each function once a round, and returns the median of each one's results.

    The functions take turns, so that a machine that slows down slows them all. `rounds` should be odd, so
    that the median is one of the results, which may then be any values that can be sorted.
    """
    results_by_measurement = [[] for _ in measurements]
    for _ in range(rounds):
        for measurement, results in zip(measurements, results_by_measurement, strict=True):
            results.append(measurement())
    return [statistics.median_high(results) for results in results_by_measurement]


def report(description, value, *, at_most=None, at_least=None):
    """Prints the value beside its target, and records a miss."""
    if at_least is None:
        is_met = value <= at_most
        target = f"at most {at_most:.3g}"
    else:
        is_met = value >= at_least
        target = f"at least {at_least:.3g}"
    verdict = "ok" if is_met else "MISS"
    print(f"{verdict:<4} {description}: {value:.3g} (target: {target})", flush=True)
    if not is_met:
        missed_targets.append(description)

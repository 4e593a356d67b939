"""The benchmarks time their work and report their targets through these functions."""

import os
import resource
import statistics
import subprocess
import sys
import time
from operator import attrgetter
from typing import NamedTuple

missed_targets = []


def seconds_taken(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_python(*arguments, code, home):
    """Runs Python in the checkout `code`, on the site in `home`, and returns its output."""
    variables = os.environ | {
        "PYTHONPATH": str(code),
        "LEADERBOARD_HOME": str(home),
        # The tests' settings would replace the home with an empty one.
        "DJANGO_SETTINGS_MODULE": "leaderboard.project.settings",
    }
    process = subprocess.run(
        [sys.executable, *arguments], cwd=code, env=variables, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


def cpu_seconds_of_children():
    """Returns the CPU time of all the child processes that have ended so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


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


class Pair(NamedTuple):
    ours: float
    baseline: float

    @property
    def ratio(self):
        return self.ours / self.baseline


def median_pair(measure_ours, measure_baseline, *, rounds):
    """Measures ours and then the baseline in each round, and returns the round with the median ratio.

    That is steadier than two separate medians, which may come from a fast and a slow spell of the machine.
    """
    pairs = [Pair(measure_ours(), measure_baseline()) for _ in range(rounds)]
    return sorted(pairs, key=attrgetter("ratio"))[rounds // 2]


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

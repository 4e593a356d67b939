"""Runs each benchmark in a process and a site of its own. It fails if a target is missed."""

import subprocess
import sys

from benchmarks import measuring
from tests.support import parts

BENCHMARKS = (
    "strike",
    "large_strike",
    "importing",
    "syncing",
    "analysing",
    "viewing",
    "serving",
    "crowds",
    "growth",
    "lenses",
    "workers",
    "evaluation",
)


def run_in_this_process(name):
    parts.set_up()
    # The import is here because models can be imported only once Django is set up.
    from leaderboard.maintenance.setup import bring_site_up_to_date

    bring_site_up_to_date()
    parts.run("benchmarks", name)
    sys.exit(len(measuring.missed_targets))


def run_in_child_processes(names):
    failed_names = []
    for name in names:
        process = subprocess.run([sys.executable, "-m", "benchmarks", name])
        if process.returncode != 0:
            failed_names.append(name)
    if failed_names:
        sys.exit(f"\nMissed or failed: {', '.join(failed_names)}")


if __name__ == "__main__":
    names = parts.chosen(BENCHMARKS, "benchmark", __doc__)
    if len(names) == 1:
        run_in_this_process(names[0])
    else:
        run_in_child_processes(names)

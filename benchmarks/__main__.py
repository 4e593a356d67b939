"""Runs each benchmark in a process and a site of its own. Fails if a target is missed."""

import subprocess
import sys

from benchmarks import measuring
from tests.support import parts

NAMES = ("strike", "importing", "serving", "growth", "workers", "evaluation")


def run_here(name):
    parts.set_up()
    from leaderboard.maintenance.setup import prepare

    prepare()
    parts.run("benchmarks", name)
    return len(measuring.missed)


if __name__ == "__main__":
    names = parts.chosen(NAMES, "benchmark", __doc__)
    if len(names) == 1:
        sys.exit(run_here(names[0]))
    failed = [name for name in names if subprocess.run([sys.executable, "-m", "benchmarks", name]).returncode]
    sys.exit(f"\nMissed or failed: {', '.join(failed)}" if failed else 0)

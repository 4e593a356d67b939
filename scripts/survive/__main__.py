"""Tries load, faults and fuzzing on sites of its own, on loopback. It stops at the first thing wrong."""

import signal
import sys

from tests.support import parts

TRIALS = ("load", "kills", "full_disk", "fuzzing")
TRIAL_TIMEOUT_SECONDS = 2400


def raise_timeout(signal_number, frame):
    raise TimeoutError(f"The trial took over {TRIAL_TIMEOUT_SECONDS} s.")


if __name__ == "__main__":
    names = parts.chosen(TRIALS, "trial", __doc__)
    parts.set_up()
    signal.signal(signal.SIGALRM, raise_timeout)
    sys.stdout.reconfigure(line_buffering=True)
    for name in names:
        signal.alarm(TRIAL_TIMEOUT_SECONDS)
        parts.run("scripts.survive", name)

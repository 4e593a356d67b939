"""Ends a child of `serve` when its parent has gone, even if the parent was killed and could tell nobody."""

import os
import signal
import threading
import time

# A parent puts its own process id in this variable, for the children that must not outlive it.
PARENT_VARIABLE = "LEADERBOARD_PARENT_PROCESS"
# A child that is still running this long after SIGTERM is killed.
EXIT_WAIT_SECONDS = 5
_POLL_SECONDS = 0.5


def end_with_parent() -> None:
    """Starts a thread that ends this process once the parent has gone, if the parent asked for that."""
    parent_id = os.environ.pop(PARENT_VARIABLE, None)
    if parent_id:
        threading.Thread(target=_end_when_orphaned, args=[int(parent_id)], daemon=True).start()


def _end_when_orphaned(parent_id: int) -> None:
    # When a parent dies, the system gives its children another, so the parent's id changes.
    while os.getppid() == parent_id:
        time.sleep(_POLL_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(EXIT_WAIT_SECONDS)
    os.kill(os.getpid(), signal.SIGKILL)

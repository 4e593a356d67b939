"""Waits out the rate limit of Docker Hub or a similar service, so that the job does not fail for it."""

from collections.abc import Callable

from leaderboard.core.errors import LeaderboardError
from scoring.fetch.waiting import wait
from scoring.sandbox.engine import RateLimitError
from scoring.sandbox.watcher import Watcher

_FIRST_PAUSE_SECONDS = 60
_LONGEST_PAUSE_SECONDS = 15 * 60
# Docker Hub limits the pulls in any six hours, so a refusal that has lasted a day will not end by itself.
_MAX_WAIT_HOURS = 24
_LOGIN_ADVICE = "A login raises the limit: run `docker login` as the worker's user."


def outlast_rate_limit(get_image: Callable[[], None], *, stage: str, watcher: Watcher) -> None:
    """Calls `get_image` until no rate limit refuses it, with growing pauses, and gives up after a day.

    `stage` is the progress text that is shown during each attempt, such as "Pulling the task's image".
    """
    waited_seconds = 0
    pause_seconds = _FIRST_PAUSE_SECONDS
    while True:
        watcher.show_stage(stage)
        try:
            return get_image()
        except RateLimitError as error:
            if waited_seconds >= _MAX_WAIT_HOURS * 3600:
                raise LeaderboardError(
                    f"The registry has refused the image for {_MAX_WAIT_HOURS} hours. {error} {_LOGIN_ADVICE}"
                ) from None
            if not waited_seconds:
                watcher.show_output(f"{error}\n{_LOGIN_ADVICE}\n")
        watcher.show_stage("Waiting for the registry to allow more pulls")
        wait(pause_seconds, watcher.raise_if_cancelled)
        waited_seconds += pause_seconds
        pause_seconds = min(2 * pause_seconds, _LONGEST_PAUSE_SECONDS)

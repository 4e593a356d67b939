"""Connects this site to its Docker engine, and reports whether the engine answers."""

from contextlib import closing
from typing import TYPE_CHECKING

from leaderboard.core.display import plural, size
from leaderboard.core.errors import RetryableError
from leaderboard.models import SiteState

if TYPE_CHECKING:
    from scoring.sandbox.engine import Engine

# A check of the engine is kept short, because a page or a worker's status report waits for it.
_CHECK_TIMEOUT_SECONDS = 3


def connect(*, lease_token: str = "", timeout: int | None = None) -> "Engine":
    """Returns a connection to the Docker engine, which the caller must close.

    `lease_token` marks the containers and images that a job makes, so that they can be removed once its lease
    ends. `timeout` is in seconds, and its default is long enough for slow requests to Docker.
    """
    # This import is here so that a site without evaluations never loads the Docker SDK.
    from scoring.sandbox.engine import Engine

    site_identity = str(SiteState.objects.get().identity)
    return Engine(site_identity=site_identity, lease_token=lease_token, timeout=timeout)


def describe_engine() -> str:
    """Returns the engine's version and resources, as the list of workers shows them."""
    # This import is here for the same reason as the one in `connect`.
    from scoring.sandbox.free_space import latest_free_space

    with closing(connect(timeout=_CHECK_TIMEOUT_SECONDS)) as engine:
        info = engine.info
        free_space = latest_free_space(engine)
    facts = [
        f"Docker {info['ServerVersion']}",
        plural(info["NCPU"], "CPU"),
        f"{size(info['MemTotal'])} of memory",
    ]
    if free_space is not None:
        facts.append(f"{size(free_space.free_bytes)} of disk free when last measured")
    return ", ".join(facts)


def engine_problem() -> str | None:
    """Returns why this machine cannot reach an engine, or None if it can."""
    try:
        connect(timeout=_CHECK_TIMEOUT_SECONDS).close()
    except RetryableError as error:
        return str(error)
    return None

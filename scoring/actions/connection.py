"""Connecting this site to its Docker engine."""

from contextlib import closing
from typing import TYPE_CHECKING

from leaderboard.core.display import plural, size
from leaderboard.core.errors import RetryableError
from leaderboard.models import SiteState

if TYPE_CHECKING:
    from scoring.sandbox.engine import Engine


def connect(lease: str = "", **options: int) -> "Engine":
    # Here, so that a site without evaluations never loads the Docker SDK.
    from scoring.sandbox.engine import Engine

    return Engine(str(SiteState.objects.get().identity), lease, **options)


def describe_engine() -> str:
    with closing(connect(timeout=3)) as engine:
        info, free = engine.info, engine.free_bytes()
    parts = (
        f"Docker {info['ServerVersion']}",
        plural(info["NCPU"], "CPU"),
        f"{size(info['MemTotal'])} of memory",
    )
    return ", ".join(parts) + ("" if free is None else f", {size(free)} of disk free")


def engine_problem() -> str | None:
    try:
        connect(timeout=3).close()
    except RetryableError as error:
        return str(error)
    return None

"""Measures the free space on the Docker engine's disk, from inside a container.

The worker cannot look at that disk itself. The engine may be on another machine or in a virtual one, and may
keep its images elsewhere than in the folder that `docker info` names.
"""

import time
from dataclasses import replace
from typing import NamedTuple

from scoring.sandbox.container import Container
from scoring.sandbox.engine import Engine, EngineError
from scoring.sandbox.limits import SandboxLimits
from scoring.sandbox.watcher import Watcher

NO_SPACE_MESSAGE = "no space left on device"

_TIMEOUT_SECONDS = 60
# `df -Pk` ends with the columns Available, Capacity and Mounted on, and counts in kibibytes.
_AVAILABLE_COLUMN = -3
_BYTES_PER_BLOCK = 1024


class FreeSpace(NamedTuple):
    free_bytes: int
    # The space was measured at this value of `time.monotonic()`.
    measured_at: float

    @property
    def age_seconds(self) -> float:
        return time.monotonic() - self.measured_at


_latest_by_engine: dict[str, FreeSpace] = {}


def latest_free_space(engine: Engine) -> FreeSpace | None:
    """Returns what this process last measured on the engine, or None if it has measured nothing."""
    return _latest_by_engine.get(engine.identity)


def measure_free_bytes(engine: Engine, image: str, *, limits: SandboxLimits, watcher: Watcher) -> int | None:
    """Returns the free space that `df` sees in a new container of the image, or None if that fails.

    The image must hold no solution's build, because a build could have replaced `df`.
    """
    try:
        free_bytes = _run_df(engine, image, limits, watcher)
    except EngineError as error:
        # A disk can be too full for a container to start.
        free_bytes = 0 if NO_SPACE_MESSAGE in str(error).lower() else None
    if free_bytes is not None:
        _latest_by_engine[engine.identity] = FreeSpace(free_bytes=free_bytes, measured_at=time.monotonic())
    return free_bytes


def _run_df(engine: Engine, image: str, limits: SandboxLimits, watcher: Watcher) -> int | None:
    # The engine's default runtime is used, because under gVisor `df` does not see the engine's real disk.
    container = Container(
        engine, image, limits=replace(limits, runtime=""), watcher=watcher, variables={}, network=False
    )
    try:
        result = container.run(["df", "-Pk", "/"], timeout=_TIMEOUT_SECONDS)
    finally:
        container.remove()
    try:
        return int(result.output.split()[_AVAILABLE_COLUMN]) * _BYTES_PER_BLOCK
    except (IndexError, ValueError):
        return None

"""Asks Docker how much a container has written, so that the site can enforce the disk limit.

Docker's own disk quota is not used, because only a few of its storage drivers support it.
"""

import time
from contextlib import suppress
from typing import Any

from docker.errors import APIError

_MIN_SECONDS_BETWEEN_READINGS = 1
_MAX_SECONDS_BETWEEN_READINGS = 10
# A reading is slow if there are many files, because the engine visits each. So the pause after a reading is
# this many times as long as the reading took, within the two limits above.
_PAUSE_SECONDS_PER_SECOND_OF_READING = 10


class DiskMeter:
    """Measures one container from outside, so that nothing which runs in it can falsify the figure."""

    def __init__(self, api: Any, container_id: str) -> None:
        self._api = api
        self._container_id = container_id
        self._next_reading_time = time.monotonic() + _MIN_SECONDS_BETWEEN_READINGS

    @property
    def reading_is_due(self) -> bool:
        return time.monotonic() >= self._next_reading_time

    def written_bytes(self) -> int:
        """Returns the size of the files that differ from the container's image, or 0 if it is unknown."""
        start_time = time.monotonic()
        containers = []
        # A reading can fail when files vanish during it, and the next reading makes up for that.
        with suppress(APIError):
            containers = self._api.containers(all=True, size=True, filters={"id": self._container_id})
        end_time = time.monotonic()
        pause = max(
            _PAUSE_SECONDS_PER_SECOND_OF_READING * (end_time - start_time), _MIN_SECONDS_BETWEEN_READINGS
        )
        self._next_reading_time = end_time + min(pause, _MAX_SECONDS_BETWEEN_READINGS)
        return sum(container.get("SizeRw") or 0 for container in containers)

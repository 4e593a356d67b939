"""Implements the default Celery broker, which keeps each message to a worker as a file in the folder `spool`.

It is the file transport of kombu, Celery's messaging library, changed so that no worker reads half a message.
"""

import time
from pathlib import Path
from queue import Empty
from typing import Any
from uuid import uuid4

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    # Fanout sends one message to several queues. To support it, kombu's file transport keeps its routing
    # table in a file, which a worker could read half written. These two lines keep the table in memory.
    supports_fanout = False
    get_table = virtual.Channel.get_table  # type: ignore[assignment]

    def _put(self, queue: str, payload: Any, **options: Any) -> None:  # type: ignore[override]
        """Writes the message under a name that workers ignore, and then renames it."""
        # The name starts with the time, so that the oldest message sorts first.
        partial_path = Path(self.data_folder_out, f"{time.time_ns()}_{uuid4().hex}.partial")
        partial_path.write_text(dumps(payload), "utf-8")
        partial_path.rename(partial_path.with_suffix(f".{queue}.msg"))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        """Removes the queue's oldest message, and returns it."""
        for path in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            try:
                content = path.read_bytes()
                # Several workers may have read the file, but only one of them can delete it.
                path.unlink()
                return loads(content)
            except (FileNotFoundError, ValueError):
                # Another worker took the message, or it is damaged and the sweep of jobs will resend it.
                continue
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel

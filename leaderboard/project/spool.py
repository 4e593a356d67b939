"""The default broker is kombu's file transport, changed so that no worker ever reads half a message."""

import time
from pathlib import Path
from queue import Empty
from typing import Any
from uuid import uuid4

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    # Without fanout, kombu keeps the queues' bindings in memory. With it, they are in a file
    # that a worker could read while it is half written.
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

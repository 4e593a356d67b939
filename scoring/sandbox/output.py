"""Reads what a command in a container prints, in bounded memory."""

import threading
from contextlib import closing
from queue import SimpleQueue
from typing import Any

_BYTES_KEPT_AT_EACH_END = 256 * 2**10

# The Docker SDK gives output as pairs of a chunk of standard output and a chunk of standard error.
Frame = tuple[bytes | None, bytes | None]


class _TruncatedStream:
    """Keeps the start and the end of a stream, and counts the bytes between them."""

    def __init__(self) -> None:
        self.total_bytes = 0
        self._start = bytearray()
        self._end = bytearray()

    def add(self, chunk: bytes) -> None:
        self.total_bytes += len(chunk)
        room_at_start = _BYTES_KEPT_AT_EACH_END - len(self._start)
        self._start += chunk[:room_at_start]
        self._end += chunk[room_at_start:]
        del self._end[:-_BYTES_KEPT_AT_EACH_END]

    def __str__(self) -> str:
        dropped_bytes = self.total_bytes - len(self._start) - len(self._end)
        gap = f"\n[{dropped_bytes:,} bytes left out]\n".encode() if dropped_bytes else b""
        return (self._start + gap + self._end).decode(errors="replace")


class CommandOutput:
    """Collects a command's two streams. As text, standard output comes before standard error."""

    def __init__(self) -> None:
        self._stdout = _TruncatedStream()
        self._stderr = _TruncatedStream()

    @property
    def total_bytes(self) -> int:
        return self._stdout.total_bytes + self._stderr.total_bytes

    def add(self, frame: Frame) -> None:
        stdout_chunk, stderr_chunk = frame
        self._stdout.add(stdout_chunk or b"")
        self._stderr.add(stderr_chunk or b"")

    def __str__(self) -> str:
        return f"{self._stdout}{self._stderr}"


class FrameReader:
    """Reads a command's frames in a thread, because the Docker SDK cannot read them with a timeout."""

    def __init__(self, frames: Any, max_bytes: int) -> None:
        self._queue: SimpleQueue[Frame | Exception | None] = SimpleQueue()
        threading.Thread(target=self._read, args=(frames, max_bytes), daemon=True).start()

    def next_frame(self, timeout: float) -> Frame | None:
        """Returns the next frame, or None after the last. Raises `queue.Empty` if none arrives in time."""
        frame_or_error = self._queue.get(timeout=timeout)
        if isinstance(frame_or_error, Exception):
            raise frame_or_error
        return frame_or_error

    def _read(self, frames: Any, max_bytes: int) -> None:
        bytes_read = 0
        try:
            with closing(frames):
                for frame in frames:
                    self._queue.put(frame)
                    bytes_read += sum(len(chunk) for chunk in frame if chunk)
                    # The queue has no bound, so a command that prints without end would fill the memory.
                    if bytes_read > max_bytes:
                        return
        except Exception as error:
            self._queue.put(error)
        finally:
            self._queue.put(None)

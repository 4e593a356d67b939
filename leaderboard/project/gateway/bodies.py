"""Receives a request's body in the event loop, where a client that stalls holds no thread."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]

# If a body could not be stored, the gateway puts the OSError under this key of the WSGI environment.
STORAGE_FAULT = "leaderboard.storage_fault"
# A body up to this size is within every route's size limit, so the gateway receives it before Django runs,
# and keeps it in memory. A larger one is received only if Django tries to read it, and goes to disk.
SMALL_BODY_BYTES = 64 * 1024
MAX_STALL_SECONDS = 30
_MAX_SECONDS_TO_DISCARD_REFUSED_BODY = 3


class BodyNeeded(BaseException):
    """Interrupts Django, so that the request can wait for its body in the event loop.

    It is a BaseException because Django would catch an ordinary exception and answer with a 500.
    """


class BrokenRequestError(Exception):
    """The client closed the connection, or sent a body of another length than it had stated."""


class Body:
    """A request's body, as the WSGI input. Reading it before it has been received raises BodyNeeded."""

    def __init__(self, receive: Receive, length: int) -> None:
        self._receive = receive
        self._length = length
        folder = str(settings.FILE_UPLOAD_TEMP_DIR)
        self._file = SpooledTemporaryFile(SMALL_BODY_BYTES, dir=folder)  # noqa: SIM115
        self.is_received = False

    @property
    def is_small(self) -> bool:
        return self._length <= SMALL_BODY_BYTES

    def read(self, size: int = -1) -> bytes:
        if not self.is_received:
            raise BodyNeeded
        return self._file.read(size)

    def readline(self, size: int = -1) -> bytes:
        if not self.is_received:
            raise BodyNeeded
        return self._file.readline(size)

    def rewind(self) -> None:
        if self.is_received:
            self._file.seek(0)

    def close(self) -> None:
        # If `store` failed on a full disk, closing tries to write the buffered bytes and fails the same way.
        with suppress(OSError):
            self._file.close()

    async def store(self) -> None:
        """Receives the whole body. A client that stalls gives TimeoutError, and a failing disk OSError."""
        async for chunk in self._chunks():
            self._file.write(chunk)
            # Under HTTP/2, a body without a stated length could otherwise fill the disk.
            if self._file.tell() > self._length:
                raise BrokenRequestError
        self._file.flush()
        if self._file.tell() < self._length:
            raise BrokenRequestError
        self.is_received = True

    async def discard(self) -> None:
        """Receives and drops what the client still sends, for a few seconds at most."""
        with suppress(TimeoutError, BrokenRequestError):
            async with asyncio.timeout(_MAX_SECONDS_TO_DISCARD_REFUSED_BODY):
                async for _ in self._chunks():
                    pass

    async def wait_for_disconnect(self) -> None:
        """Returns when the client closes the connection. Call it only once the body is received."""
        while (await self._receive())["type"] != "http.disconnect":
            pass

    async def _chunks(self) -> AsyncIterator[bytes]:
        has_more = True
        while has_more:
            async with asyncio.timeout(MAX_STALL_SECONDS):
                message = await self._receive()
            if message["type"] == "http.disconnect":
                raise BrokenRequestError
            has_more = message.get("more_body", False)
            yield message.get("body", b"")

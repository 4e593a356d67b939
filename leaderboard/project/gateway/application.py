"""Runs each request through Django in a thread, and sends the response.

A request may first have to wait in the event loop: for its body, or for a turn, which is the right to do
costly work (see `turns.py`).
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, closing, nullcontext
from http import HTTPStatus
from typing import Any, TypeVar
from wsgiref.types import WSGIApplication, WSGIEnvironment

from leaderboard.project.gateway.bodies import (
    STORAGE_FAULT,
    Body,
    BodyNeeded,
    BrokenRequestError,
    Message,
    Receive,
)
from leaderboard.project.gateway.crowds import IdenticalRequests
from leaderboard.project.gateway.turns import TURN_STATE, TurnNeeded, Turns, TurnState, new_deadline
from leaderboard.project.gateway.wsgi_calls import WsgiResponse, wsgi_environment

Send = Callable[[Message], Awaitable[None]]
Value = TypeVar("Value")

# Each thread keeps a database connection. `turns.py` grants at most four turns at once, so costly work always
# leaves half of the threads free for other requests.
_THREADS = 8
_STALLED_MESSAGE = b"The request's body stopped arriving. Send it again.\n"


class Gateway:
    """An ASGI application that runs a WSGI application, so that a request can wait without a thread."""

    def __init__(self, application: WSGIApplication) -> None:
        self._application = application
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="django")
        self._turns = Turns()
        self._identical_requests = IdenticalRequests()

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        with closing(_body_of(dict(scope["headers"]), receive)) as body:
            environment = wsgi_environment(scope, body) | {TURN_STATE: TurnState.NOT_ASKED}
            try:
                response = await self._receive_body_and_respond(environment, body)
            except BrokenRequestError:
                await _send_plain_text(send, HTTPStatus.BAD_REQUEST, b"")
            except TimeoutError:
                await _send_plain_text(send, HTTPStatus.REQUEST_TIMEOUT, _STALLED_MESSAGE)
            else:
                await self._send(response, send, body)

    async def _receive_body_and_respond(self, environment: WSGIEnvironment, body: Body) -> WsgiResponse:
        """Returns the response, and receives the request's body if it is needed.

        A small body is received before Django runs. With a large one, Django first runs without it, so that
        it can refuse the request cheaply. If Django tries to read the body, the body is received and Django
        runs again from the start.
        """
        if not body.is_small:
            try:
                response = await self._respond_in_turn(environment, body)
            except BodyNeeded:
                pass
            else:
                # The body is drained before a redirect, such as to the login page. A browser that is still
                # sending a file would otherwise show an error, and not follow the redirect.
                if response.status == HTTPStatus.FOUND:
                    await body.discard()
                return response
        try:
            await body.store()
        except TimeoutError:
            # The client stopped sending. TimeoutError is an OSError, but must not count as a storage fault.
            raise
        except OSError as error:
            environment[STORAGE_FAULT] = error
            await body.discard()
        return await self._respond_in_turn(environment, body)

    async def _respond_in_turn(self, environment: WSGIEnvironment, body: Body) -> WsgiResponse:
        """Returns the response, after waiting for a turn if Django asks for one."""
        deadline = new_deadline()
        # If an identical request is having its answer made, this one waits and then finds that answer cached.
        earlier_request = self._identical_requests.leader_for(environment)
        turn_needed = await earlier_request.turn_needed() if earlier_request else None
        fetching_lock: AbstractAsyncContextManager[None] = nullcontext()
        if earlier_request and turn_needed and await self._turns.wait_for_same_answer(turn_needed, deadline):
            fetching_lock = earlier_request.fetching_lock

        with self._identical_requests.leading(environment) as leader:
            async with fetching_lock:
                outcome = await self._try_without_turn(environment, body)
            if isinstance(outcome, WsgiResponse):
                return outcome
            leader.report(outcome)
            return await self._respond_after_waiting(environment, body, outcome, deadline)

    async def _respond_after_waiting(
        self, environment: WSGIEnvironment, body: Body, turn_needed: TurnNeeded, deadline: float
    ) -> WsgiResponse:
        with closing(_DisconnectWatcher(body)) as disconnect:
            # If another request is already making the same answer, this one waits for it and tries again,
            # because the answer is then likely to be cached.
            if await self._turns.wait_for_same_answer(turn_needed, deadline):
                disconnect.raise_if_happened()
                outcome = await self._try_without_turn(environment, body)
                if isinstance(outcome, WsgiResponse):
                    return outcome
                turn_needed = outcome
            async with self._turns.turn(turn_needed, deadline) as state:
                disconnect.raise_if_happened()
                return await self._run_django(environment | {TURN_STATE: state}, body)

    async def _try_without_turn(self, environment: WSGIEnvironment, body: Body) -> WsgiResponse | TurnNeeded:
        try:
            return await self._run_django(environment, body)
        except TurnNeeded as turn_needed:
            # The traceback would keep the whole request in memory while it waits.
            return turn_needed.with_traceback(None)

    async def _run_django(self, environment: WSGIEnvironment, body: Body) -> WsgiResponse:
        body.rewind()
        return await self._in_thread(lambda: WsgiResponse(self._application, environment))

    async def _send(self, response: WsgiResponse, send: Send, body: Body) -> None:
        try:
            await send(
                {"type": "http.response.start", "status": response.status, "headers": response.headers}
            )
            if response.has_more:
                await self._send_all_but_last_block(response, send, body)
            await send({"type": "http.response.body", "body": response.block})
        finally:
            if response.has_more:
                await self._in_thread(response.close)

    async def _send_all_but_last_block(self, response: WsgiResponse, send: Send, body: Body) -> None:
        with closing(_DisconnectWatcher(body)) as disconnect:
            while response.has_more and not disconnect.has_happened:
                await send({"type": "http.response.body", "body": response.block, "more_body": True})
                await self._in_thread(response.read_block)

    async def _in_thread(self, work: Callable[[], Value]) -> Value:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)


class _DisconnectWatcher:
    """Notices when a client closes its connection, so that no more work is done for it."""

    def __init__(self, body: Body) -> None:
        # The disconnect arrives on the same ASGI channel as the body, so listening for it would swallow any
        # body that is still to come. For such a request, no disconnect is ever noticed.
        self._listener = asyncio.create_task(body.wait_for_disconnect()) if body.is_received else None

    @property
    def has_happened(self) -> bool:
        return self._listener is not None and self._listener.done()

    def raise_if_happened(self) -> None:
        if self.has_happened:
            raise BrokenRequestError

    def close(self) -> None:
        if self._listener:
            self._listener.cancel()


def _body_of(headers: dict[bytes, bytes], receive: Receive) -> Body:
    # A body that comes in chunks has no stated length, so it counts as large.
    if b"transfer-encoding" in headers:
        return Body(receive, length=sys.maxsize)
    # The web server has checked that the length is a number.
    return Body(receive, length=int(headers.get(b"content-length", 0)))


async def _send_plain_text(send: Send, status: HTTPStatus, text: bytes) -> None:
    headers = [(b"content-type", b"text/plain; charset=utf-8"), (b"connection", b"close")]
    await send({"type": "http.response.start", "status": status.value, "headers": headers})
    await send({"type": "http.response.body", "body": text})

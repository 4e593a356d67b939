"""Lets a crowd that asks for one address wait behind its first request, without running Django.

Otherwise each request would run through Django twice: once to learn that the page is not cached yet, and once
to fetch it. Only the waiting is shared. Every request still gets a response of its own from Django.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from wsgiref.types import WSGIEnvironment

from leaderboard.project.gateway.turns import TurnNeeded

# Besides the address, these headers decide whether Django answers from its cache, with 304, or for one user.
_KEYS_OF_SAME_REQUEST = (
    "HTTP_HOST",
    "PATH_INFO",
    "QUERY_STRING",
    "HTTP_AUTHORIZATION",
    "HTTP_COOKIE",
    "HTTP_IF_NONE_MATCH",
)
# A view asks for its turn before it does any work. If the first request has not asked after this long, it is
# probably slow for another reason, as /healthz is when the database hangs, and the others go on without it.
_SECONDS_TO_ASK_FOR_TURN = 0.25


class Leader:
    """The first of the requests for one address that are being answered now."""

    def __init__(self) -> None:
        # The requests that waited for this one's answer take this lock to fetch it. Threads that all start at
        # once would spend more time on taking the interpreter from each other than on that quick work.
        self.fetching_lock = asyncio.Lock()
        self._has_reported = asyncio.Event()
        self._turn_needed: TurnNeeded | None = None
        self._deadline = asyncio.get_running_loop().time() + _SECONDS_TO_ASK_FOR_TURN

    def report(self, turn_needed: TurnNeeded | None) -> None:
        """Tells the other requests which turn Django asked this one to wait for, if any."""
        self._turn_needed = turn_needed
        self._has_reported.set()

    async def turn_needed(self) -> TurnNeeded | None:
        """Returns the turn that this request needs, or None if it needs none or is slow to say."""
        with suppress(TimeoutError):
            async with asyncio.timeout_at(self._deadline):
                await self._has_reported.wait()
        return self._turn_needed


class IdenticalRequests:
    """Keeps the leader of each address that a web process is answering."""

    def __init__(self) -> None:
        self._leaders: dict[tuple[str | None, ...], Leader] = {}

    def leader_for(self, environment: WSGIEnvironment) -> Leader | None:
        return self._leaders.get(_key_of(environment)) if _is_get(environment) else None

    @contextmanager
    def leading(self, environment: WSGIEnvironment) -> Iterator[Leader]:
        """Makes a GET the leader of its address during the block, unless that address has one already."""
        leader = Leader()
        key = _key_of(environment)
        if _is_get(environment):
            self._leaders.setdefault(key, leader)
        try:
            yield leader
        finally:
            leader.report(None)
            if self._leaders.get(key) is leader:
                del self._leaders[key]


def _is_get(environment: WSGIEnvironment) -> bool:
    return bool(environment["REQUEST_METHOD"] == "GET")


def _key_of(environment: WSGIEnvironment) -> tuple[str | None, ...]:
    return tuple(environment.get(key) for key in _KEYS_OF_SAME_REQUEST)

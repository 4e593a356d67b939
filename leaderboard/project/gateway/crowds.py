"""Lets a crowd that asks for one address wait behind its first request, without running Django.

Otherwise each request would run through Django twice: once to learn that the page is not cached yet, and once
to fetch it. Only the waiting is shared. Every request still gets a response of its own from Django.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from wsgiref.types import WSGIEnvironment

from leaderboard.project.gateway.turns import TurnNeeded

_KEYS_OF_SAME_REQUEST = ("HTTP_HOST", "PATH_INFO", "QUERY_STRING", "HTTP_AUTHORIZATION")


class Leader:
    """The first of the requests for one address that are being answered now."""

    def __init__(self) -> None:
        self._has_tried = asyncio.Event()
        self._need: TurnNeeded | None = None

    def report(self, need: TurnNeeded | None) -> None:
        """Tells the other requests which turn Django asked this one to wait for, if any."""
        self._need = need
        self._has_tried.set()

    async def need(self) -> TurnNeeded | None:
        await self._has_tried.wait()
        return self._need


class Crowds:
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

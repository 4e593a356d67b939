"""Keeps computed answers for as long as the data and the code stay the same."""

import functools
import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar, cast
from uuid import uuid4

from django.conf import settings
from django.core.cache import cache

from leaderboard.models import SiteState
from leaderboard.models.consistent_reads import consistent_read

Answer = TypeVar("Answer")

_TIMEOUT_SECONDS = 3600
_CODE_HASH_LENGTH = 16
# A lock of `one_at_a_time` ends by itself after this long, in case its holder was killed.
_LOCK_SECONDS = 15
_LOCK_POLL_SECONDS = 0.02

# Inside `reusing_cached_values`, this holds the answers that `cached` has already given, by key.
_answers_in_use: ContextVar[dict[str, Any] | None] = ContextVar("answers_in_use", default=None)


@functools.cache
def _code_hash() -> str:
    """Returns a hash of the site's code. Unlike a version number, it changes with every edit."""
    paths: list[Path] = []
    for app in ("leaderboard", "scoring"):
        paths += (settings.PACKAGE_DIR.parent / app).rglob("*.py")
    # Static files are included because cached pages link to them by URLs that contain their hashes.
    for folder in ("templates", "static"):
        paths += (settings.ASSETS_DIR / folder).rglob("*.*")

    digest = hashlib.sha256()
    for path in sorted(paths, key=str):
        if path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()[:_CODE_HASH_LENGTH]


def cache_stamp() -> str:
    """Returns a stamp of the current code and data. A value that was cached with another stamp is stale."""
    return f"{_code_hash()} {SiteState.current_data_version()}"


def cached(key: str, compute: Callable[[], Answer]) -> Answer:
    """Returns the answer that is stored under the key, after computing it if it is missing or stale.

    A fresh answer replaces the stale one, so the cache has one entry for each key. To keep it bounded, build
    keys only from things that exist, such as a board's slug, and never from text that a reader can make up.
    """
    answers = _answers_in_use.get()
    if answers is None:
        return _from_cache(key, compute)
    if key not in answers:
        answers[key] = _from_cache(key, compute)
    return cast(Answer, answers[key])


@contextmanager
def reusing_cached_values() -> Iterator[None]:
    """Opens a block that reads the data as of one moment, and in which `cached` loads each answer only once.

    Callers within the block get the same object for the same key, so none of them may change it.
    """
    reset_token = _answers_in_use.set({})
    try:
        with consistent_read():
            yield
    finally:
        _answers_in_use.reset(reset_token)


def _from_cache(key: str, compute: Callable[[], Answer]) -> Answer:
    cache_key = hashlib.sha256(f"{_code_hash()} {key}".encode()).hexdigest()
    # The stamp and the answer are read as of one moment. Otherwise, a write between the two could leave an
    # answer stored under the stamp of other data.
    with consistent_read():
        current_stamp = cache_stamp()
        stored_stamp, stored_answer = cache.get(cache_key) or (None, None)
        if stored_stamp == current_stamp:
            return cast(Answer, stored_answer)
        with one_at_a_time(f"{cache_key} {current_stamp}") as has_waited:
            if has_waited:
                stored_stamp, stored_answer = cache.get(cache_key) or (None, None)
                if stored_stamp == current_stamp:
                    return cast(Answer, stored_answer)
            answer = compute()
            cache.set(cache_key, (current_stamp, answer), _TIMEOUT_SECONDS)
            return answer


@contextmanager
def one_at_a_time(key: str) -> Iterator[bool]:
    """Keeps others with the same key waiting during the block, and yields whether this caller had to wait.

    The lock covers all threads of a process, and all processes that share a cache. Use it only to avoid
    repeated work: it expires after _LOCK_SECONDS, and the next caller then enters the block too.
    """
    lock_key = f"lock-{hashlib.sha256(key.encode()).hexdigest()}"
    holder_token = uuid4().hex
    has_waited = False
    while not cache.add(lock_key, holder_token, _LOCK_SECONDS):
        has_waited = True
        time.sleep(_LOCK_POLL_SECONDS)
    try:
        yield has_waited
    finally:
        # If the lock expired during the block, another caller may hold it by now.
        if cache.get(lock_key) == holder_token:
            cache.delete(lock_key)

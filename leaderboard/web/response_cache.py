"""Caches responses in this process's memory, and drops the least recently used when the cache is full."""

import gzip
import threading
from typing import NamedTuple

from cachetools import LRUCache
from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import re_accepts_gzip

# This much is added to each entry's size, for its key, its headers and Python's own bookkeeping.
_OVERHEAD_BYTES = 2048
# No entry may take a larger share of the cache than this, so that one large download cannot push out many
# pages.
_MAX_SHARE_OF_CACHE = 1 / 8
# A new response also goes into the cache that the site's processes share, so that only one of them builds it.
# It stays there only this long. Otherwise visitors could fill that cache by asking for many different URLs.
_SHARED_SECONDS = 10
# The usual level, 6, takes over twice as long on a large table of numbers, and saves little.
_GZIP_LEVEL = 4


class CachedResponse(NamedTuple):
    """A response's headers, with its body both plain and gzipped, so that it is compressed only once."""

    headers: dict[str, str]
    plain: bytes
    compressed: bytes

    @property
    def size(self) -> int:
        return len(self.plain) + len(self.compressed) + _OVERHEAD_BYTES

    def to_response(self, request: HttpRequest) -> HttpResponse:
        """Returns a new response, which is gzipped if the request accepts that."""
        headers = self.headers | {"Vary": "Accept-Encoding"}
        if re_accepts_gzip.search(request.META.get("HTTP_ACCEPT_ENCODING", "")):
            return HttpResponse(self.compressed, headers=headers | {"Content-Encoding": "gzip"})
        return HttpResponse(self.plain, headers=headers)


# Every use of `entries` takes this lock, because an LRUCache is not thread-safe and even a read reorders it.
_lock = threading.Lock()
entries = LRUCache[str, CachedResponse](
    maxsize=settings.LEADERBOARD_CACHE_BYTES, getsizeof=lambda entry: entry.size
)


def get(key: str) -> CachedResponse | None:
    with _lock:
        return entries.get(key)


def store(key: str, response: HttpResponseBase) -> CachedResponse | None:
    """Caches the response unless it is too large, and returns its CachedResponse either way.

    Returns None for a response that must not be reused: a stream, an error, or one that sets a cookie.
    """
    if not isinstance(response, HttpResponse) or response.status_code != 200 or response.cookies:
        return None
    entry = CachedResponse(
        headers=dict(response.items()),
        plain=response.content,
        # mtime=0 keeps the time out of the gzip header, so every process makes the same bytes.
        compressed=gzip.compress(response.content, compresslevel=_GZIP_LEVEL, mtime=0),
    )
    _store_in_memory_unless_too_large(key, entry)
    if settings.CACHE_IS_SHARED:
        cache.set(f"response-{key}", (entry.headers, entry.compressed), _SHARED_SECONDS)
    return entry


def get_from_other_process(key: str) -> CachedResponse | None:
    """Returns the response if a process that shares this one's cache has just made it."""
    shared = cache.get(f"response-{key}") if settings.CACHE_IS_SHARED else None
    if shared is None:
        return None
    headers, compressed = shared
    entry = CachedResponse(headers=headers, plain=gzip.decompress(compressed), compressed=compressed)
    _store_in_memory_unless_too_large(key, entry)
    return entry


def _store_in_memory_unless_too_large(key: str, entry: CachedResponse) -> None:
    if entry.size <= entries.maxsize * _MAX_SHARE_OF_CACHE:
        with _lock:
            entries[key] = entry

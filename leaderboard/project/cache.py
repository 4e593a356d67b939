"""This cache backend keeps the site answering while Redis is down."""

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from django.core.cache.backends import redis
from redis import RedisError
from redis import TimeoutError as RedisTimeoutError

logger = logging.getLogger(__name__)

# After a timeout Redis is not asked for this long, or else every request would wait for a silent server.
_SKIP_REDIS_SECONDS = 10


class ForgivingRedisCache(redis.RedisCache):
    """Treats a failure of Redis as a cache miss. The site is then slower and unthrottled, but it answers."""

    # The deadline is kept on the class because Django gives each thread an instance of its own.
    _skip_redis_until = 0.0

    def get(self, key: Any, default: Any = None, version: int | None = None) -> Any:
        return self._ask_redis(partial(super().get, key, default, version), on_failure=default)

    def set(self, *args: Any, **options: Any) -> None:
        self._ask_redis(partial(super().set, *args, **options), on_failure=None)

    def add(self, *args: Any, **options: Any) -> Any:
        # Callers use `add` to take a lock. While Redis is down every caller gets the lock, because repeating
        # some work is better than waiting.
        return self._ask_redis(partial(super().add, *args, **options), on_failure=True)

    def delete(self, *args: Any, **options: Any) -> Any:
        return self._ask_redis(partial(super().delete, *args, **options), on_failure=False)

    def incr(self, *args: Any, **options: Any) -> Any:
        return self._ask_redis(partial(super().incr, *args, **options), on_failure=0)

    def _ask_redis(self, operation: Callable[[], Any], *, on_failure: Any) -> Any:
        if time.monotonic() < ForgivingRedisCache._skip_redis_until:
            return on_failure
        try:
            return operation()
        except RedisError as error:
            logger.warning("The cache does not answer: %s", error)
            if isinstance(error, RedisTimeoutError):
                ForgivingRedisCache._skip_redis_until = time.monotonic() + _SKIP_REDIS_SECONDS
            return on_failure

"""Builds the settings for the database, the broker, the caches and the stored files.

Each is local by default. PostgreSQL, Redis and S3 each need one of this package's pip extras.
"""

from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from leaderboard.project import environment

_SQLITE_OPTIONS = {
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
    # Each transaction takes the write lock as it starts, and waits for it if need be. By default, one that
    # reads first and then writes would fail at once with "database is locked" if another were writing.
    "transaction_mode": "IMMEDIATE",
    # A writer waits for this many seconds, because a large import can hold the lock for a long time.
    "timeout": 120,
}
# With these timeouts, a database host that has vanished is noticed in seconds, not after TCP's 15 minutes.
_POSTGRESQL_DEFAULT_OPTIONS = {
    "connect_timeout": 5,
    "tcp_user_timeout": 15_000,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
}
# There are two caches, so that the throttle's counts for many visitors cannot push out standings and
# analyses, nor the reverse. These limits apply to a process's own memory, and not to Redis.
_MAX_ENTRIES_BY_CACHE = {"default": 300, "throttle": 10_000}
# A file that is read from S3 is buffered on disk if it is larger than this. By default, django-storages
# keeps the whole file in memory, whatever its size.
_S3_MAX_MEMORY_BYTES = 16 * 2**20


def database(home: Path) -> dict[str, Any]:
    """Returns the default entry of the setting DATABASES."""
    url = _service_url("DATABASE_URL", schemes=("postgres", "sqlite", "postgresql"))
    config: dict[str, Any]
    if url:
        config = environ.Env.db_url_config(url)
    else:
        config = {"ENGINE": "django.db.backends.sqlite3", "NAME": home / "leaderboard.sqlite3"}

    if str(config.get("ENGINE")).endswith("postgresql"):
        _require_extra("postgres", module="psycopg", variable="DATABASE_URL")
        url_options = config.get("OPTIONS", {})
        _check_postgresql_options(url_options)
        config["OPTIONS"] = _POSTGRESQL_DEFAULT_OPTIONS | url_options
    else:
        config["OPTIONS"] = dict(_SQLITE_OPTIONS)
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def broker() -> str:
    """Returns the setting CELERY_BROKER_URL."""
    url = _service_url("CELERY_BROKER_URL", schemes=("redis", "rediss", "filesystem"))
    if url.startswith("redis"):
        _require_extra("redis", module="redis", variable="CELERY_BROKER_URL")
    return url or "filesystem://"


def caches() -> dict[str, dict[str, Any]]:
    """Returns the setting CACHES."""
    url = _service_url("LEADERBOARD_CACHE_URL", schemes=("redis", "rediss"))
    if url:
        _require_extra("redis", module="redis", variable="LEADERBOARD_CACHE_URL")
        return {alias: _redis_cache(alias, url) for alias in _MAX_ENTRIES_BY_CACHE}
    return {alias: _memory_cache(alias) for alias in _MAX_ENTRIES_BY_CACHE}


def storage(home: Path) -> dict[str, Any]:
    """Returns the default entry of the setting STORAGES."""
    bucket = environment.text("LEADERBOARD_S3_BUCKET")
    if not bucket:
        return {
            "BACKEND": "leaderboard.project.storage.AtomicStorage",
            "OPTIONS": {"location": home / "files"},
        }
    _require_extra("s3", module="storages", variable="LEADERBOARD_S3_BUCKET")
    endpoint_url = _service_url("LEADERBOARD_S3_ENDPOINT", schemes=("https", "http"))
    return {
        "BACKEND": "leaderboard.project.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": bucket,
            "endpoint_url": endpoint_url or None,
            "max_memory_size": _S3_MAX_MEMORY_BYTES,
        },
    }


def _redis_cache(alias: str, url: str) -> dict[str, Any]:
    return {
        "BACKEND": "leaderboard.project.cache.ForgivingRedisCache",
        "LOCATION": url,
        "KEY_PREFIX": f"leaderboard-{alias}",
        "OPTIONS": {"socket_connect_timeout": 1, "socket_timeout": 2},
    }


def _memory_cache(alias: str) -> dict[str, Any]:
    return {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": alias,
        "OPTIONS": {"MAX_ENTRIES": _MAX_ENTRIES_BY_CACHE[alias]},
    }


def _require_extra(extra: str, *, module: str, variable: str) -> None:
    """Raises an error that says `variable` needs the pip extra `extra`, unless `module` is installed."""
    if find_spec(module) is None:
        raise ImproperlyConfigured(f"{variable} needs the package's extra [{extra}]. Install it with pip.")


def _service_url(variable: str, *, schemes: tuple[str, ...]) -> str:
    """Returns the variable's address, or "" if it is not set.

    If the scheme is wrong, the error names the first two of `schemes`. No error shows the value, which may
    hold a password.
    """
    url = environment.text(variable)
    if not url:
        return ""
    if not any(url.startswith(f"{scheme}://") for scheme in schemes):
        raise ImproperlyConfigured(f"{variable} should start with {schemes[0]}:// or {schemes[1]}://.")
    if not url.startswith("sqlite:") and not _is_well_formed(url):
        raise ImproperlyConfigured(
            f"{variable} is not a well-formed address. In a password, write / ? # [ ] as %2F %3F %23 %5B %5D."
        )
    return url


def _is_well_formed(url: str) -> bool:
    try:
        parts = urlsplit(url)
        # Reading the port raises if it is not a number.
        port = parts.port
    except ValueError:
        return False
    # An unescaped / ? or # in a password ends the host early, so the password's @ lands in what follows.
    after_host = parts.path + parts.query + parts.fragment
    return port != 0 and "@" not in after_host


def _check_postgresql_options(options: dict[str, Any]) -> None:
    # The import is here because psycopg is installed only with the extra.
    from psycopg.pq import Conninfo

    libpq_names = {option.keyword.decode() for option in Conninfo.get_defaults()}
    unknown_names = sorted(options.keys() - libpq_names)
    if unknown_names:
        raise ImproperlyConfigured(f"DATABASE_URL has an unknown option: {', '.join(unknown_names)}.")

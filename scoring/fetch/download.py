"""Downloads a file from an untrusted address, with a check of its origin and a limit on its size."""

import hashlib
import math
import re
import time
from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import requests

from leaderboard.core.display import plural, shortened, size
from leaderboard.core.errors import LeaderboardError, RetryableError
from leaderboard.core.names import one_line, without_credentials
from scoring.fetch.waiting import seconds_to_wait, wait

_MAX_REDIRECTS = 5
_MAX_SILENCE_SECONDS = 60
_MAX_DOWNLOAD_SECONDS = 3600
# The download of one file pauses for a busy server at most this many times, and for this long in all.
_MAX_WAITS = 5
_MAX_WAITING_SECONDS = 600
_SECONDS_PER_DAY = 24 * 3600
_CHUNK_BYTES = 2**16
_MAX_SHOWN_URL_LENGTH = 200
# The pattern is strict so that `requests` cannot connect to another host than the one that was checked, as it
# would for https://allowed.example@other.example/.
_ORIGIN = re.compile(r"(?P<scheme>https?)://[a-z0-9.-]+(:[0-9]{1,5})?(?=[/?]|\Z)", re.IGNORECASE)
_ANY_SUBDOMAINS = r"([a-z0-9-]+\.)+"


class ServerBusyError(LeaderboardError):
    """A server asked us to wait. It is not a RetryableError, because a job's retry would come too soon."""

    def __init__(self, message: str, *, wait_seconds: float) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


def is_allowed(url: str, allowed_origins: Sequence[str]) -> bool:
    """Returns whether the address has one of the origins.

    An origin is `scheme://host[:port]`. With `*.` in front of the host, it stands for the host's subdomains.
    """
    match = _ORIGIN.match(url)
    if not match:
        return False
    origin = _normalised(match[0])
    return any(re.fullmatch(_origin_pattern(allowed_origin), origin) for allowed_origin in allowed_origins)


def _normalised(origin: str) -> str:
    """Returns an origin in lower case, without a final slash or its scheme's default port."""
    origin = origin.lower().rstrip("/")
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


def _origin_pattern(allowed_origin: str) -> str:
    literal_pattern = re.escape(_normalised(allowed_origin))
    return literal_pattern.replace(re.escape("*."), _ANY_SUBDOMAINS)


def download(
    url: str,
    target: Path,
    *,
    allowed_origins: Sequence[str],
    max_bytes: int,
    raise_if_cancelled: Callable[[], None],
) -> str:
    """Downloads `url` to the file `target`, and returns the content's SHA-256.

    `raise_if_cancelled` is called often, and may raise to cancel the download. If the server is busy and says
    for how long, the download waits that long and starts again.
    """
    waits: list[float] = []
    while True:
        try:
            return _download_once(url, target, allowed_origins, max_bytes, raise_if_cancelled)
        except ServerBusyError as error:
            waits.append(error.wait_seconds)
            if len(waits) > _MAX_WAITS or sum(waits) > _MAX_WAITING_SECONDS:
                raise
        wait(waits[-1], raise_if_cancelled)


def _download_once(
    url: str,
    target: Path,
    allowed_origins: Sequence[str],
    max_bytes: int,
    raise_if_cancelled: Callable[[], None],
) -> str:
    with requests.Session() as session:
        # Without an authentication handler, `requests` would send the passwords in ~/.netrc.
        session.auth = lambda request: request
        # Redirects are followed here, so that each address is checked before it is requested.
        for _ in range(_MAX_REDIRECTS + 1):
            shown_url = _without_secrets(url)
            if not is_allowed(url, allowed_origins):
                raise LeaderboardError(
                    f"{shown_url} was not fetched: its origin is not in LEADERBOARD_FETCH_ORIGINS."
                )
            try:
                with _send_get(session, url) as response:
                    if not response.is_redirect:
                        _raise_unless_ok(response, shown_url)
                        return _save_body(response, shown_url, target, max_bytes, raise_if_cancelled)
                    url = urljoin(url, response.headers["Location"])
            except (requests.RequestException, ValueError) as error:
                raise RetryableError(f"{shown_url} could not be fetched ({type(error).__name__}).") from None
    raise LeaderboardError(f"{shown_url} redirects more than {_MAX_REDIRECTS} times.")


def _without_secrets(url: str) -> str:
    """Returns the address as messages show it: without a password, or a query that may hold a signature."""
    url_without_query = without_credentials(url).partition("?")[0]
    return shortened(one_line(url_without_query), _MAX_SHOWN_URL_LENGTH)


def _send_get(session: requests.Session, url: str) -> requests.Response:
    """Returns the response to one request, before its body is read."""
    request = session.prepare_request(requests.Request("GET", url, headers={"Accept-Encoding": "identity"}))
    options: Mapping[str, Any] = session.merge_environment_settings(
        url, proxies={}, stream=True, verify=None, cert=None
    )
    # The adapter is called directly, because a session reads the whole body of a redirect, however large.
    return session.get_adapter(url).send(request, timeout=_MAX_SILENCE_SECONDS, **options)


def _raise_unless_ok(response: requests.Response, shown_url: str) -> None:
    status = response.status_code
    if status == HTTPStatus.OK:
        return
    message = f"{shown_url} answered {status}."
    may_be_temporary = status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR
    # GitHub reports some of its rate limits as 403, with a Retry-After.
    if may_be_temporary or status == HTTPStatus.FORBIDDEN:
        wait_seconds = seconds_to_wait(response.headers.get("Retry-After", ""))
        if wait_seconds is not None:
            advice = f"It is busy, and asks to be tried again in {_describe_wait(wait_seconds)}."
            raise ServerBusyError(f"{message} {advice}", wait_seconds=wait_seconds)
    if may_be_temporary:
        raise RetryableError(message)
    raise LeaderboardError(message)


def _describe_wait(seconds: float) -> str:
    if seconds > _SECONDS_PER_DAY:
        return "more than a day"
    return plural(max(1, math.ceil(seconds / 60)), "minute")


def _save_body(
    response: requests.Response,
    shown_url: str,
    target: Path,
    max_bytes: int,
    raise_if_cancelled: Callable[[], None],
) -> str:
    """Writes the body to the target, and returns its SHA-256."""
    too_large_error = LeaderboardError(f"{shown_url} is over {size(max_bytes)}, the limit for it.")
    stated_length = response.headers.get("Content-Length", "")
    if stated_length.isdigit() and int(stated_length) > max_bytes:
        raise too_large_error
    sha256 = hashlib.sha256()
    deadline = time.monotonic() + _MAX_DOWNLOAD_SECONDS
    with target.open("wb") as file:
        for chunk in response.iter_content(_CHUNK_BYTES):
            if file.tell() + len(chunk) > max_bytes:
                raise too_large_error
            if time.monotonic() > deadline:
                raise RetryableError(f"{shown_url} took over {_MAX_DOWNLOAD_SECONDS // 60} minutes.")
            sha256.update(chunk)
            file.write(chunk)
            raise_if_cancelled()
    return sha256.hexdigest()

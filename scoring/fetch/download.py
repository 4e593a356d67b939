"""Downloads from addresses that a submitter wrote, so only from allowed origins and up to a size."""

import hashlib
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import requests

from leaderboard.core.display import shortened, size
from leaderboard.core.errors import LeaderboardError, RetryableError
from leaderboard.core.names import one_line, without_credentials

_REDIRECTS = 5
_SILENCE_SECONDS = 60
_TOTAL_SECONDS = 3600
# Strict, so that no library can read another host out of an address than we do.
_ORIGIN = re.compile(r"(https?)://([a-z0-9.-]+)(:[0-9]{1,5})?(?=[/?]|\Z)", re.I)


def is_allowed(url: str, origins: Sequence[str]) -> bool:
    """An origin is `scheme://host[:port]`. `*.` in front of the host allows its subdomains."""
    if not (match := _ORIGIN.match(url)):
        return False
    origin = match[0].lower().removesuffix(":443" if match[1].lower() == "https" else ":80")
    patterns = (
        re.escape(allowed.lower().rstrip("/")).replace(r"\*\.", r"([a-z0-9-]+\.)+") for allowed in origins
    )
    return any(re.fullmatch(pattern, origin) for pattern in patterns)


def download(url: str, target: Path, origins: Sequence[str], limit: int, tick: Callable[[], None]) -> str:
    """Returns the content's SHA-256."""
    with requests.Session() as session:
        # A handler that adds nothing keeps ~/.netrc's passwords at home.
        session.auth = lambda request: request
        for _ in range(_REDIRECTS + 1):
            shown = shortened(one_line(without_credentials(url).partition("?")[0]), 200)
            if not is_allowed(url, origins):
                raise LeaderboardError(
                    f"{shown} was not fetched: its origin is not in LEADERBOARD_FETCH_ORIGINS."
                )
            try:
                response = session.get_adapter(url).send(**_request(session, url))
                with response:
                    if not response.is_redirect:
                        return _save(response, shown, target, limit, tick)
                    url = urljoin(url, response.headers["Location"])
            except (requests.RequestException, ValueError) as error:
                raise RetryableError(f"{shown} could not be fetched ({type(error).__name__}).") from None
    raise LeaderboardError(f"{shown} redirects more than {_REDIRECTS} times.")


def _request(session: requests.Session, url: str) -> dict[str, Any]:
    # For the adapter itself: a session reads a redirect's whole body, however large.
    request = session.prepare_request(requests.Request("GET", url, headers={"Accept-Encoding": "identity"}))
    return {
        "request": request,
        "timeout": _SILENCE_SECONDS,
        **session.merge_environment_settings(url, {}, True, None, None),
    }


def _save(response: requests.Response, shown: str, target: Path, limit: int, tick: Callable[[], None]) -> str:
    if response.status_code != 200:
        kind = (
            RetryableError if response.status_code == 429 or response.status_code >= 500 else LeaderboardError
        )
        raise kind(f"{shown} answered {response.status_code}.")
    too_large = LeaderboardError(f"{shown} is over {size(limit)}, the limit for it.")
    if (stated := response.headers.get("Content-Length", "")).isdigit() and int(stated) > limit:
        raise too_large
    digest, deadline = hashlib.sha256(), time.monotonic() + _TOTAL_SECONDS
    with target.open("wb") as file:
        for chunk in response.iter_content(2**16):
            if file.tell() + len(chunk) > limit:
                raise too_large
            if time.monotonic() > deadline:
                raise RetryableError(f"{shown} took over {_TOTAL_SECONDS // 60} minutes.")
            digest.update(chunk)
            file.write(chunk)
            tick()
    return digest.hexdigest()

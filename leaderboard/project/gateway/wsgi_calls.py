"""Translates between ASGI's request and a call of the WSGI application."""

import sys
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIApplication, WSGIEnvironment

from leaderboard.project.gateway.bodies import Body

# Django runs in a thread, which hands its response to the event loop in blocks of about this size. Most
# responses fit in one block.
_BLOCK_BYTES = 256 * 1024
_HEADERS_WITHOUT_HTTP_PREFIX = ("CONTENT_LENGTH", "CONTENT_TYPE")


def wsgi_environment(scope: dict[str, Any], body: Body) -> WSGIEnvironment:
    """Returns the request as WSGI has it, with its bytes as Latin-1 text."""
    environment: WSGIEnvironment = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.input": body,
        "wsgi.errors": sys.stderr,
    }
    for raw_name, raw_value in scope["headers"]:
        # Headers with an underscore are dropped. WSGI turns hyphens into underscores, so a client's
        # `X_Forwarded_For` would pass for the proxy's `X-Forwarded-For`.
        if b"_" in raw_name:
            continue
        name = raw_name.decode("latin-1").upper().replace("-", "_")
        key = name if name in _HEADERS_WITHOUT_HTTP_PREFIX else f"HTTP_{name}"
        value = raw_value.decode("latin-1")
        if key in environment and key not in _HEADERS_WITHOUT_HTTP_PREFIX:
            separator = "; " if name == "COOKIE" else ","
            value = environment[key] + separator + value
        environment[key] = value
    return environment


class WsgiResponse:
    """Calls the application, and reads its response a block at a time. Every method may block its thread."""

    def __init__(self, application: WSGIApplication, environment: WSGIEnvironment) -> None:
        self.status = 0
        self.headers: list[tuple[bytes, bytes]] = []
        self.block = b""
        self.has_more = True
        # Django changes the environment that it is given, so it gets a copy. The gateway needs the original
        # to run the request again, after a wait for its body or for a turn.
        self._content: Iterable[bytes] = application(environment.copy(), self._start_response)
        self._chunks = iter(self._content)
        self.read_block()

    def _start_response(self, status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
        self.status = int(status.partition(" ")[0])
        self.headers = [(name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers]

    def read_block(self) -> None:
        """Replaces `block` with the next part of the content, and closes the response after the last."""
        block = bytearray()
        for chunk in self._chunks:
            block += chunk
            if len(block) >= _BLOCK_BYTES:
                break
        else:
            self.close()
        self.block = bytes(block)

    def close(self) -> None:
        self.has_more = False
        if hasattr(self._content, "close"):
            self._content.close()

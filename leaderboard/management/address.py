"""Reads and checks the address on which `serve` listens."""

import http.client
import re
import socket
from http import HTTPStatus
from typing import NamedTuple

from leaderboard.core.errors import LeaderboardError

# The host is optional, and an IPv6 host may be in brackets: 8000, 0.0.0.0:8000, [::1]:8000.
_HOST_AND_PORT = re.compile(r"(?:\[?(?P<host>.*?)\]?:)?(?P<port>[0-9]{1,5})")
_MAX_PORT = 65535
_LOOPBACK_BY_WILDCARD_HOST = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_HEALTH_CHECK_TIMEOUT_SECONDS = 2


class Address(NamedTuple):
    host: str
    port: int

    @property
    def is_on_all_interfaces(self) -> bool:
        return self.host in _LOOPBACK_BY_WILDCARD_HOST

    @property
    def local_host(self) -> str:
        """The host at which this machine reaches the server: loopback, if it listens on all interfaces."""
        return _LOOPBACK_BY_WILDCARD_HOST.get(self.host, self.host)

    @property
    def url(self) -> str:
        if _is_ipv6(self.local_host):
            return f"http://[{self.local_host}]:{self.port}"
        return f"http://{self.local_host}:{self.port}"

    def passes_health_check(self) -> bool:
        connection = http.client.HTTPConnection(
            self.local_host, self.port, timeout=_HEALTH_CHECK_TIMEOUT_SECONDS
        )
        try:
            # The site always allows the host name localhost, whatever its public address is.
            connection.request("GET", "/healthz", headers={"Host": "localhost"})
            return connection.getresponse().status == HTTPStatus.OK
        except (OSError, http.client.HTTPException):
            return False
        finally:
            connection.close()


def available_address(bind: str) -> Address:
    """Returns the address that `--bind` names, and raises if it is in use. Port 0 becomes a free port.

    The check is needed because granian, the web server, would share a port that is in use, and two sites
    would then take turns to answer.
    """
    match = _HOST_AND_PORT.fullmatch(bind)
    if not match or int(match["port"]) > _MAX_PORT:
        raise LeaderboardError(f"--bind is {bind!r}, but should be HOST:PORT, such as 127.0.0.1:8000.")
    host = match["host"]
    if not host or host == "localhost":
        host = "127.0.0.1"
    family = socket.AF_INET6 if _is_ipv6(host) else socket.AF_INET
    try:
        with socket.create_server((host, int(match["port"])), family=family) as trial_socket:
            bound_host, bound_port, *_ = trial_socket.getsockname()
    except OSError as error:
        # Python ends the cause with "(while attempting to bind on ...)", which repeats the address.
        cause = str(error.strerror).partition(" (while")[0]
        raise LeaderboardError(f"Cannot listen on {bind}: {cause}. Choose another with --bind.") from None
    return Address(host=bound_host, port=bound_port)


def _is_ipv6(host: str) -> bool:
    return ":" in host

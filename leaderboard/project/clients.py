"""Finds the IP address that a request came from, for login lockouts, rate limits and the log."""

from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest

_UNKNOWN_ADDRESS = "0.0.0.0"


def client_address(request: HttpRequest) -> str:
    """Returns the address that our outermost proxy saw, or the connection's if there is no proxy.

    Each proxy appends to X-Forwarded-For. The client can forge any entry before those of our own proxies.
    """
    peer_address = request.META.get("REMOTE_ADDR", "")
    forwarded_addresses = [part.strip() for part in request.headers.get("X-Forwarded-For", "").split(",")]
    hops = [*forwarded_addresses, peer_address]
    unforgeable_addresses = hops[-(settings.LEADERBOARD_PROXIES + 1) :]
    return _normalised(unforgeable_addresses[0]) or _normalised(peer_address) or _UNKNOWN_ADDRESS


def _normalised(address: str) -> str | None:
    """Returns the IP address in its standard spelling, or None if the text is not an IP address."""
    try:
        return str(ip_address(address))
    except ValueError:
        return None

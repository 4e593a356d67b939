"""Makes a view wait for its turn before it does costly work, and refuses a request that waited too long.

The gateway (leaderboard/project/gateway) is the part of this site's server that queues requests. It lets only
a few do costly work at once, and a "turn" is its permission to do so.
"""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from leaderboard.project.clients import client_address
from leaderboard.project.gateway.turns import TURN_STATE, TurnNeeded, TurnState, Work
from leaderboard.web.errors import try_again_later

_STATUS_AND_MESSAGE_BY_STATE = {
    TurnState.CLIENT_IS_BUSY: (
        HTTPStatus.TOO_MANY_REQUESTS,
        "Too many requests from your address are waiting. Send fewer at once.",
    ),
    TurnState.SITE_IS_BUSY: (
        HTTPStatus.SERVICE_UNAVAILABLE,
        "The site has more to do just now than it can manage. Try again in a moment.",
    ),
}


class _NoTurnError(Exception):
    """The request waited for a turn for as long as it may."""


def take_turn(request: HttpRequest, work: Work = Work.PAGE, cache_key: str | None = None) -> None:
    """Lets the view go on only if the request has a turn. Without the gateway, every request has one.

    This function does not block. The first time, it raises TurnNeeded. The gateway then queues the request,
    and runs it again from the start when its turn comes. On that second run, the function returns. So the
    view must not have changed anything before this call.

    If several requests have the same `cache_key`, only the first gets a turn. The others wait until it ends,
    and are then run again and find its response cached.
    """
    state = request.META.get(TURN_STATE, TurnState.GRANTED)
    if state is TurnState.NOT_ASKED:
        raise TurnNeeded(work, client_address(request), cache_key)
    if state is not TurnState.GRANTED:
        raise _NoTurnError


def in_turn(view: Callable[..., HttpResponseBase]) -> Callable[..., Any]:
    """Makes a costly view that is not cached wait for its turn."""

    @wraps(view)
    def wrapper(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        take_turn(request)
        return view(request, *args, **kwargs)

    return wrapper


def checking_passwords_in_turn(view: Callable[..., HttpResponseBase]) -> Callable[..., Any]:
    """Makes a login form wait for its turn, because checking a password is slow on purpose."""

    @wraps(view)
    def wrapper(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method == "POST":
            take_turn(request, Work.LOGIN)
        return view(request, *args, **kwargs)

    return wrapper


class NoTurnMiddleware(MiddlewareMixin):
    """Answers a request that got no turn with 429 or 503."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, _NoTurnError):
            return None
        status, message = _STATUS_AND_MESSAGE_BY_STATE[request.META[TURN_STATE]]
        return try_again_later(request, message, status)

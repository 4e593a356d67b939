"""Gives a view an ETag that is known before it runs, and reuses its response until that ETag changes."""

import hashlib
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.template.response import SimpleTemplateResponse
from django.utils.cache import get_conditional_response, patch_cache_control, patch_vary_headers

from leaderboard.models.consistent_reads import consistent_read
from leaderboard.queries.caching import cache_stamp, one_at_a_time, reusing_cached_values
from leaderboard.web import response_cache
from leaderboard.web.draft_responses import named_draft_ids
from leaderboard.web.known_parameters import drop_unknown_parameters
from leaderboard.web.turns import take_turn

View = Callable[..., HttpResponseBase]

_ETAG_LENGTH = 32


def cached_until_data_changes(
    view: View,
    may_use_cache: Callable[[HttpRequest], bool] = lambda request: True,
    *,
    takes_own_turn: bool = False,
) -> View:
    """Caches a view's responses to anonymous readers, and answers 304 to those who already have them.

    The view must only read, and its anonymous response must depend only on the address and the data.

    If `may_use_cache` returns False, the request goes to the view even when its response is cached. The API
    returns False for a client that is over its rate limit, so that the view refuses the request.

    A request that must run the view first waits in the server's queue for costly work (see `turns`). Set
    `takes_own_turn` for a view that joins that queue itself.
    """

    def run_view(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        # This also opens a `consistent_read`, so all queries see the database as it was at one moment.
        # Otherwise a write between two of them would give a response that mixes old and new data.
        with reusing_cached_values():
            response = view(request, *args, **kwargs)
            if isinstance(response, SimpleTemplateResponse):
                response.render()
            return response

    def respond_to_anonymous(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        etag = _etag(request)
        conditional_response = get_conditional_response(request, etag)
        if conditional_response:
            return _with_etag(conditional_response, etag)

        cached = response_cache.get(etag)
        if cached and may_use_cache(request):
            return _with_etag(cached.to_response(request), etag)
        # If `cached` is set here, `may_use_cache` returned False. The view is then expected only to refuse
        # the request, which is cheap, so the request needs no turn.
        if takes_own_turn or cached:
            return run_view_and_store(request, *args, **kwargs)

        take_turn(request, cache_key=etag)
        with one_at_a_time(etag):
            # Another thread or process may have made the response while this request waited.
            cached = response_cache.get(etag) or response_cache.get_from_other_process(etag)
            if cached and may_use_cache(request):
                return _with_etag(cached.to_response(request), etag)
            return run_view_and_store(request, *args, **kwargs)

    def run_view_and_store(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with consistent_read():
            # The ETag is made again inside this block, so that it matches the data that the view reads.
            etag = _etag(request)
            response = run_view(request, *args, **kwargs)
        cached = response_cache.store(etag, response)
        if cached:
            response = cached.to_response(request)
        return _with_etag(response, etag)

    @wraps(view)
    def wrapper(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        drop_unknown_parameters(request)
        # A response about a draft is never cached, because a draft, or the right to see it, can change
        # while the site's data version stays the same, and so the ETag would stay the same too.
        is_private = _has_credentials(request) or bool(named_draft_ids(request))
        if is_private or request.method not in ("GET", "HEAD"):
            if not takes_own_turn:
                take_turn(request)
            response = run_view(request, *args, **kwargs)
            patch_cache_control(response, private=True)
        else:
            response = respond_to_anonymous(request, *args, **kwargs)
        # With no-cache, a browser may keep the response, but must ask whether its ETag has changed.
        patch_cache_control(response, no_cache=True)
        patch_vary_headers(response, ["Cookie", "Authorization"])
        return response

    return wrapper


def _has_credentials(request: HttpRequest) -> bool:
    return settings.SESSION_COOKIE_NAME in request.COOKIES or "HTTP_AUTHORIZATION" in request.META


def _etag(request: HttpRequest) -> str:
    # The URL includes the scheme and the host, because pages hold absolute links for readers to copy.
    inputs = (cache_stamp(), settings.LEADERBOARD_CONTACT, request.build_absolute_uri())
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
    # The ETag is weak, because the plain and the gzipped response share it.
    return f'W/"{digest[:_ETAG_LENGTH]}"'


def _with_etag(response: HttpResponseBase, etag: str) -> HttpResponseBase:
    if response.status_code in (200, 304):
        response["ETag"] = etag
    return response

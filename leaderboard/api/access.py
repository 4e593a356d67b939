"""Decides who is calling the API, and limits how many requests each caller may make."""

import time
from typing import Any

from django.conf import settings
from django.core.cache import caches
from django.http import HttpRequest
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from knox import auth
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.metadata import SimpleMetadata
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from leaderboard.project.clients import client_address

_THROTTLE_WINDOW_SECONDS = 60


class TokenAuthentication(auth.TokenAuthentication):  # type: ignore[misc]
    """Authenticates by django-rest-knox's tokens, but first refuses one that is not letters and digits."""

    def authenticate_credentials(self, token: bytes) -> Any:
        # Without this check, knox would raise on bytes that are not UTF-8, and the client would get a 500.
        if not token.isalnum():
            raise AuthenticationFailed("Invalid token.")
        return super().authenticate_credentials(token)


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    """Describes tokens in the schema. drf-spectacular registers the class when it is defined."""

    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {
            "type": "apiKey",
            "in": "header",
            "name": "Authorization",
            "description": "Token <your token>",
        }


class Throttle(BaseThrottle):
    """Allows each user, or each anonymous address, LEADERBOARD_API_RATE requests in a clock minute.

    REST framework's own throttle is not used, because it misses requests that arrive at the same moment.
    """

    def allow_request(self, request: Request | HttpRequest, view: Any = None) -> bool:
        if not settings.LEADERBOARD_API_RATE:
            return True
        caller = f"user-{request.user.pk}" if request.user.is_authenticated else client_address(request)
        window_number = int(time.time() // _THROTTLE_WINDOW_SECONDS)
        counter_key = f"{caller}-{window_number}"
        request_counts = caches["throttle"]
        try:
            return bool(request_counts.incr(counter_key) <= settings.LEADERBOARD_API_RATE)
        except ValueError:
            # incr() raises if the key is missing, so this is the caller's first request of the minute.
            request_counts.set(counter_key, 1, timeout=_THROTTLE_WINDOW_SECONDS)
            return True

    def wait(self) -> float:
        """Returns the seconds until the next minute starts, for the Retry-After header."""
        return _THROTTLE_WINDOW_SECONDS - time.time() % _THROTTLE_WINDOW_SECONDS


class Metadata(SimpleMetadata):
    """Answers OPTIONS without describing request bodies.

    REST framework would describe them from the view's one serializer, but a staff view has several. The
    schema describes them all.
    """

    def determine_actions(self, request: Request, view: Any) -> dict[str, Any]:
        return {}

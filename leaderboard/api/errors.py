"""Turns the exceptions of the API's views into responses."""

import logging
from typing import Any

from django.http import HttpResponse
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from leaderboard.core.errors import (
    SITE_FAULT_FOR_TEAMS,
    LeaderboardError,
    NotAllowedError,
    QuotaError,
    SiteFaultError,
    StorageError,
)
from leaderboard.queries.filtering import InvalidQueryError
from leaderboard.queries.lookups import NotFoundError, RunRenamedError
from leaderboard.web.former_ids import redirect_to_current_id

logger = logging.getLogger(__name__)


def handle_exception(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    """Returns the response for an exception. An error's JSON has the message in `detail`.

    If parameters were not valid, it also has `errors`, which maps each one's name to its messages.
    """
    if isinstance(error, exceptions.ValidationError) and isinstance(error.detail, dict):
        error = InvalidQueryError(_messages_by_parameter(error.detail))
    if not isinstance(error, LeaderboardError):
        return exception_handler(error, context)

    body: dict[str, Any] = {"detail": " ".join(error.messages)}
    if isinstance(error, SiteFaultError):
        logger.error("%s", error)
        if not context["request"].user.is_staff:
            body["detail"] = SITE_FAULT_FOR_TEAMS
    if isinstance(error, InvalidQueryError):
        body["errors"] = error.errors
    if isinstance(error, StorageError):
        return Response(body, status=503)
    if isinstance(error, QuotaError):
        return Response(body, status=429, headers=error.headers)
    if isinstance(error, NotAllowedError):
        return Response(body, status=403)
    if isinstance(error, RunRenamedError):
        return redirect_to_current_id(context["request"], error)
    if isinstance(error, NotFoundError):
        return Response(body, status=404)
    return Response(body, status=400)


def _messages_by_parameter(details: dict[Any, Any]) -> dict[str, list[str]]:
    return {str(name): [str(message) for message in messages] for name, messages in details.items()}

import logging
from typing import Any

from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from leaderboard.core.errors import LeaderboardError, StorageError
from leaderboard.queries.filtering import InvalidQueryError
from leaderboard.queries.lookups import NotFoundError

logger = logging.getLogger(__name__)


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is `{detail}`, and one about parameters also has `errors`, by parameter."""
    if isinstance(error, exceptions.ValidationError) and isinstance(error.detail, dict):
        error = InvalidQueryError({str(name): list(map(str, found)) for name, found in error.detail.items()})
    if isinstance(error, InvalidQueryError):
        return Response({"detail": " ".join(error.messages), "errors": error.errors}, 400)
    if isinstance(error, LeaderboardError):
        if isinstance(error, StorageError):
            logger.error("%s", error)
        status = {NotFoundError: 404, StorageError: 503}.get(type(error), 400)
        return Response({"detail": " ".join(error.messages)}, status)
    return exception_handler(error, context)

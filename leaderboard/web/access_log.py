"""Logs each request, without its query string, headers and body, because those could hold secrets."""

import logging
import time

from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse

from leaderboard.project.clients import client_address
from leaderboard.web.body_limits import Handler

logger = logging.getLogger(__name__)


def log_requests(get_response: Handler) -> Handler:
    """Returns middleware that logs each request, or tells Django to skip it if INFO is not logged."""
    if not logger.isEnabledFor(logging.INFO):
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponse:
        start_time = time.perf_counter()
        response = get_response(request)
        elapsed_seconds = time.perf_counter() - start_time
        fields = {
            "method": request.method,
            "path": request.path,
            "status": response.status_code,
            "milliseconds": round(1000 * elapsed_seconds, 1),
            "client": client_address(request),
        }
        logger.info("%s %r %s", request.method, request.path, response.status_code, extra={"fields": fields})
        return response

    return middleware

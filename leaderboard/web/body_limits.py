"""Refuses a request that is too large by its Content-Length, before any of its body is read."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse

from leaderboard.core.display import size
from leaderboard.formats.limits import LimitError
from leaderboard.project.gateway.bodies import STORAGE_FAULT

Handler = Callable[[HttpRequest], HttpResponse]

# An upload's body may be this much larger than its file, for the other fields and for multipart's framing.
_FORM_OVERHEAD_BYTES = 64 * 1024


def limit_bodies(get_response: Handler) -> Handler:
    """Returns the middleware, which allows a large body only on the routes that take uploads."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if STORAGE_FAULT in request.META:
            # The server could not store this request's body on disk. Raising that error here lets Django's
            # handler of server errors tell the client what is wrong.
            raise request.META[STORAGE_FAULT]
        if "Transfer-Encoding" in request.headers:
            # A chunked body has no length to check. It is refused even if it also has a Content-Length,
            # because the client could send more than that header says.
            return _refusal(request, "Send the request with a Content-Length, not in chunks.", status=411)
        body_bytes = _body_bytes(request)
        if body_bytes and _takes_uploads(request.path):
            try:
                settings.LEADERBOARD_LIMITS.check_upload("The file", least_file_bytes(request))
            except LimitError as error:
                return _refusal(request, str(error), status=413)
        elif body_bytes > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            limit = size(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
            return _refusal(request, f"This address takes at most {limit}.", status=413)
        return get_response(request)

    return middleware


def least_file_bytes(request: HttpRequest) -> int:
    """Returns a lower bound on the size of the request's file, from its Content-Length alone."""
    return max(_body_bytes(request) - _FORM_OVERHEAD_BYTES, 0)


def _body_bytes(request: HttpRequest) -> int:
    length_header = request.META.get("CONTENT_LENGTH") or ""
    is_number = length_header.isascii() and length_header.isdigit()
    return int(length_header) if is_number else 0


def _takes_uploads(path: str) -> bool:
    return any(path == reverse(route_name) for route_name in settings.UPLOAD_ROUTES)


def _refusal(request: HttpRequest, message: str, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    return HttpResponse(message, content_type="text/plain; charset=utf-8", status=status)

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from leaderboard.core.errors import StorageError, as_storage_error
from leaderboard.core.problems import Code
from leaderboard.queries.lookups import NotFoundError


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "There is no such route. /api/docs/ lists them."}, status=404)
    error = exception if isinstance(exception, NotFoundError) else None
    return render(request, "404.html", {"error": error}, status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    """A database that is away, or a full disk, is no bug: asking again later may work."""
    error = sys.exception()
    storage_error = error if isinstance(error, StorageError) else as_storage_error(error, "Storage failed")
    if storage_error and storage_error.code is Code.DISK_FULL:
        status, detail = 503, "The site's disk is full, and nothing was stored. Tell its admin."
    elif storage_error:
        status, detail = 503, "The site cannot reach its stored files just now. Try again in a moment."
    elif isinstance(error, OperationalError | InterfaceError):
        status, detail = 503, "The site cannot use its database just now. Try again in a moment."
    else:
        status, detail = 500, "The site failed, not your request. Its log has the details."
    headers = {"Retry-After": "10"} if status == 503 else {}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status, headers=headers)
    # Without the request, since finding its user would need the database.
    return HttpResponse(
        render_to_string(f"{status}.html", {"detail": detail}), status=status, headers=headers
    )

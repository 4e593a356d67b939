"""Answers the requests that find nothing or that fail: as JSON in the API, and as a page elsewhere."""

import sys
from http import HTTPStatus

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from leaderboard.core.draft_ids import is_link_id
from leaderboard.core.errors import LostFileError, StorageError, as_storage_error
from leaderboard.core.problems import Code
from leaderboard.queries.lookups import NotFoundError, RunRenamedError
from leaderboard.web.draft_responses import named_draft_ids
from leaderboard.web.former_ids import redirect_to_current_id

_RETRY_AFTER_SECONDS = 10


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RunRenamedError):
        return redirect_to_current_id(request, exception)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "There is no such route. /api/docs/ lists them."}, status=404)
    # Only a NotFoundError has a message that is meant for readers. Django's own Http404 does not.
    error = exception if isinstance(exception, NotFoundError) else None
    # If the address names a draft, the reader may just need to log in, so the page offers a login link that
    # leads back here. It offers none for a share link, which needs no login, and whose secret would be copied
    # into the login link.
    draft_ids = named_draft_ids(request)
    login_may_help = bool(draft_ids) and not any(map(is_link_id, draft_ids))
    return render(request, "404.html", {"error": error, "login_may_help": login_may_help}, status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    """Answers 503 if the database or the storage is at fault, since asking again may work, and else 500."""
    outage_message = _outage_message(sys.exception())
    if outage_message:
        return try_again_later(request, outage_message)
    detail = "The site failed, not your request. Its log has the details."
    return _failure(request, detail, template_name="500.html", status=HTTPStatus.INTERNAL_SERVER_ERROR)


def try_again_later(
    request: HttpRequest, detail: str, status: HTTPStatus = HTTPStatus.SERVICE_UNAVAILABLE
) -> HttpResponse:
    response = _failure(request, detail, template_name="503.html", status=status)
    response["Retry-After"] = str(_RETRY_AFTER_SECONDS)
    return response


def _failure(request: HttpRequest, detail: str, *, template_name: str, status: HTTPStatus) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status)
    # The page is rendered without the request, because finding its user would need the database.
    return HttpResponse(render_to_string(template_name, {"detail": detail}), status=status)


def _outage_message(error: BaseException | None) -> str | None:
    """Returns what to tell the reader if the error comes from the storage or the database."""
    if isinstance(error, LostFileError):
        return f"{error} Tell the site's admin, who can repair it."
    storage_error = error if isinstance(error, StorageError) else as_storage_error(error, "Storage failed")
    if storage_error and storage_error.code is Code.DISK_FULL:
        return "The site's disk is full, and nothing was stored. Tell its admin."
    if storage_error:
        return "The site cannot reach its stored files just now. Try again in a moment."
    if isinstance(error, OperationalError | InterfaceError):
        return "The site cannot use its database just now. Try again in a moment."
    return None

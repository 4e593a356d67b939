"""Refuses an upload that would exceed its team's quota, before any of the file is received.

A quota limits how much a team may upload in a day, or may store. The file's size is judged from the
request's Content-Length.
"""

from functools import wraps
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, HttpResponseBase

from leaderboard.core.errors import NotAllowedError, QuotaError
from leaderboard.models import QuotaUse, Team
from leaderboard.teams import quotas
from leaderboard.web.body_limits import least_file_bytes
from leaderboard.web.view_caching import View

_PLAIN_TEXT = "text/plain; charset=utf-8"


def check_quotas_before_upload(request: HttpRequest, kind: QuotaUse.Kind) -> None:
    """Raises if a submitter's request is sure to exceed a quota. Staff have no quotas."""
    team = Team.objects.of(request.user)
    if team:
        quotas.check_daily_quota(team, kind)
        quotas.check_storage_quota(team, least_file_bytes(request))


def refusing_uploads_past_quota(view: View) -> View:
    """Makes a view refuse a POST that exceeds a quota.

    Apply this decorator outside the CSRF check, because that check reads the whole body.
    """

    @wraps(view)
    def wrapper(request: HttpRequest) -> HttpResponseBase:
        try:
            if request.method == "POST":
                check_quotas_before_upload(request, QuotaUse.Kind.UPLOAD)
        except QuotaError as error:
            status = HTTPStatus.TOO_MANY_REQUESTS
            return HttpResponse(str(error), content_type=_PLAIN_TEXT, status=status, headers=error.headers)
        except NotAllowedError as error:
            return HttpResponse(str(error), content_type=_PLAIN_TEXT, status=HTTPStatus.FORBIDDEN)
        return view(request)

    return wrapper

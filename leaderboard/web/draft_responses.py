"""Keeps every response about a draft out of caches and search engines, whichever view gives it."""

from django.http import HttpRequest, HttpResponse
from django.utils.cache import add_never_cache_headers

from leaderboard.core.draft_ids import is_draft_id, is_link_id
from leaderboard.web.body_limits import Handler


def named_draft_ids(request: HttpRequest) -> list[str]:
    """Returns the ids of the drafts that the request names, in its path or in any query parameter.

    A view can show a draft only if the request names it. So if the list is empty, the response has no draft.
    """
    values = request.path.split("/")
    for _, parameter_values in request.GET.lists():
        values += parameter_values
    return [value.strip() for value in values if is_draft_id(value.strip())]


def keep_draft_responses_private(get_response: Handler) -> Handler:
    """Returns middleware that adds no-cache and noindex headers to any response about a draft."""

    def middleware(request: HttpRequest) -> HttpResponse:
        draft_ids = named_draft_ids(request)
        response = get_response(request)
        if draft_ids:
            add_never_cache_headers(response)
            response["X-Robots-Tag"] = "noindex, nofollow"
        if any(map(is_link_id, draft_ids)):
            # The URL holds a share link's secret, so a browser must not send it to the next page as Referer.
            response["Referrer-Policy"] = "no-referrer"
        return response

    return middleware

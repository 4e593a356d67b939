"""Keeps every answer about a draft out of caches and search engines, whichever view gives it."""

from django.http import HttpRequest, HttpResponse
from django.utils.cache import add_never_cache_headers

from leaderboard.core.draft_ids import is_draft_id, is_link_id
from leaderboard.web.body_limits import Handler


def named_draft_ids(request: HttpRequest) -> list[str]:
    """Returns the drafts' ids that are in the path or in any parameter. A view finds a draft only by one."""
    values = request.path.split("/")
    for _, parameter_values in request.GET.lists():
        values += parameter_values
    return [value.strip() for value in values if is_draft_id(value.strip())]


def mark_private_answers(get_response: Handler) -> Handler:
    """Returns middleware that marks the answer to a request which names a draft, even if it is an error."""

    def middleware(request: HttpRequest) -> HttpResponse:
        draft_ids = named_draft_ids(request)
        response = get_response(request)
        if draft_ids:
            add_never_cache_headers(response)
            response["X-Robots-Tag"] = "noindex, nofollow"
        if any(map(is_link_id, draft_ids)):
            # The address holds the link's secret, so a browser must not tell it to the next page.
            response["Referrer-Policy"] = "no-referrer"
        return response

    return middleware

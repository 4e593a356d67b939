"""Lets a script download a draft with its API token, although downloads are not routes of the API."""

from functools import wraps
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponseBase, JsonResponse
from rest_framework.exceptions import AuthenticationFailed

from leaderboard.api.access import TokenAuthentication
from leaderboard.web.draft_responses import named_draft_ids
from leaderboard.web.view_caching import View


def accepting_token_for_drafts(view: View) -> View:
    """Runs the view as the token's user, if the request has a token and names a draft.

    Other requests stay anonymous, so that they share the public's cached answers.
    """

    @wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if named_draft_ids(request):
            try:
                user_and_token = TokenAuthentication().authenticate(request)
            except AuthenticationFailed as error:
                headers = {"WWW-Authenticate": "Token"}
                return JsonResponse({"detail": error.detail}, status=HTTPStatus.UNAUTHORIZED, headers=headers)
            if user_and_token:
                request.user, _ = user_and_token
        return view(request, **kwargs)

    return wrapper

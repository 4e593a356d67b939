"""Defines the decorator that restricts a page to staff."""

from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.admin.views.decorators import staff_member_required
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from leaderboard.core.errors import LeaderboardError
from leaderboard.queries.lookups import NotFoundError
from leaderboard.web.view_caching import View


def staff_page(view: View) -> View:
    """Lets only staff reach a view. A POST that raises a LeaderboardError goes back to show the error."""

    @wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, **kwargs)
        except LeaderboardError as error:
            if request.method != "POST" or isinstance(error, NotFoundError):
                raise
            for problem in error.problems:
                messages.error(request, problem.on_page)
            return redirect(request.get_full_path())

    # The CSRF check spools an uploaded file to disk, so it runs after the login check. Otherwise anyone
    # could fill the disk. `csrf_exempt` only stops the middleware from making that check earlier.
    return csrf_exempt(never_cache(staff_member_required(csrf_protect(wrapper))))

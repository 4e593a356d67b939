"""What every staff page has in common."""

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
    """Lets only staff reach a view. A POST that is refused leads back to its page, which shows why."""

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

    # The CSRF check reads the whole body, so it comes after the login check: strangers cannot fill the disk.
    return csrf_exempt(never_cache(staff_member_required(csrf_protect(wrapper))))

"""Defines the decorators that restrict a page to staff or submitters, and that guard its forms."""

import logging
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.contrib.admin.views.decorators import staff_member_required
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from leaderboard.core.errors import SITE_FAULT_FOR_TEAMS, LeaderboardError, SiteFaultError
from leaderboard.models import Team
from leaderboard.queries.lookups import NotFoundError
from leaderboard.web.staff.repeats import carry_out_once
from leaderboard.web.view_caching import View

logger = logging.getLogger(__name__)


def staff_page(view: View) -> View:
    """Lets only staff reach a view, and makes sure that a form which is sent twice is carried out once."""
    return staff_page_without_lock(carrying_out_once(view))


def staff_page_without_lock(view: View) -> View:
    """Lets only staff reach a view, without taking the write lock, for a slow POST such as a file's upload.

    The view must itself call `carry_out_once` around the step that writes.
    """
    # The CSRF check reads the body, which stores any uploaded file on disk. So it runs after the login check,
    # or anyone could fill the disk. `csrf_exempt` only stops the middleware from making that check earlier.
    guarded_view = staff_member_required(csrf_protect(showing_errors(view)))
    return csrf_exempt(never_cache(guarded_view))


def staff_or_submitter_page(view: View) -> View:
    """Works like `staff_page`, but admits submitters too. The view must show them only their team's data."""
    return staff_or_submitter_page_without_lock(carrying_out_once(view))


def staff_or_submitter_page_without_lock(view: View) -> View:
    """Works like `staff_page_without_lock`, but admits submitters too.

    A user who is neither staff nor in a team is redirected to their account page.
    """
    guarded_view = csrf_protect(showing_errors(view))

    @wraps(view)
    def wrapper(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_staff and Team.objects.of(request.user) is None:
            return redirect("accounts:account")
        return guarded_view(request, *args, **kwargs)

    return csrf_exempt(never_cache(login_required(wrapper)))


def leaving_redirects_to_script(view: View) -> View:
    """Turns a view's redirect into a 204 with the same Location header, if JavaScript sent the form.

    XMLHttpRequest would follow a redirect in the background. That would use up the Django messages which
    the user should see on the next page.
    """

    @wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        response = view(request, **kwargs)
        is_from_script = request.headers.get("X-Requested-With") == "XMLHttpRequest"
        if is_from_script and isinstance(response, HttpResponseRedirect):
            response.status_code = HTTPStatus.NO_CONTENT
        return response

    return wrapper


def carrying_out_once(view: View) -> View:
    """Makes a view handle a posted form under the write lock, and only once if the form is sent twice."""

    @wraps(view)
    def wrapper(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        return carry_out_once(request, lambda: view(request, *args, **kwargs))

    return wrapper


def showing_errors(view: View) -> View:
    """Turns a LeaderboardError during a POST into error messages and a redirect to the same URL."""

    @wraps(view)
    def wrapper(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, *args, **kwargs)
        except LeaderboardError as error:
            if request.method != "POST" or isinstance(error, NotFoundError):
                raise
            if isinstance(error, SiteFaultError) and not request.user.is_staff:
                logger.error("%s", error)
                messages.error(request, SITE_FAULT_FOR_TEAMS)
            else:
                for problem in error.problems:
                    messages.error(request, problem.page_text)
            return redirect(request.get_full_path())

    return wrapper

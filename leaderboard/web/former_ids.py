"""Redirects a request that names a run by an old id, on pages and in the API alike."""

from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.urls import reverse
from django.utils.cache import add_never_cache_headers

from leaderboard.queries.lookups import RunRenamedError

# A comparison names its runs in these query parameters.
_RUN_PARAMETERS = ("a", "b", "run")


def redirect_to_current_id(request: HttpRequest, error: RunRenamedError) -> HttpResponse:
    """Returns a redirect to the same address, with the run's current id in place of the old one."""
    # A request that writes gets a 308, because after a 301 a client may turn a POST into a GET.
    is_read = request.method in ("GET", "HEAD")
    response = HttpResponsePermanentRedirect(_current_address(request, error), preserve_request=not is_read)
    # The redirect must not be cached: the run may get its old id back, and a browser would then loop.
    add_never_cache_headers(response)
    return response


def _current_address(request: HttpRequest, error: RunRenamedError) -> str:
    route = request.resolver_match
    assert route is not None
    path_arguments = dict(route.kwargs)
    query = request.GET.copy()
    if "run_id" in path_arguments:
        path_arguments["run_id"] = error.current_id
    else:
        for name in query.keys() & _RUN_PARAMETERS:
            run_ids = [
                error.current_id if run_id.strip() == error.former_id else run_id
                for run_id in query.getlist(name)
            ]
            query.setlist(name, run_ids)
    return reverse(route.view_name, kwargs=path_arguments, query=query)

"""Serves the API's index and its documentation page."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

# The API's index page links to the routes with these names.
_INDEXED_ROUTES = (
    "boards",
    "configurations",
    "runs",
    "tasks",
    "history",
    "snapshots",
    "uploads",
    "schema",
    "docs",
)


# Without the exemption, a POST would be refused for its missing CSRF token, and not for its method.
@csrf_exempt
@require_safe
def index(request: HttpRequest) -> JsonResponse:
    urls = {name: request.build_absolute_uri(reverse(f"api:{name}")) for name in _INDEXED_ROUTES}
    return JsonResponse(urls)


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api_docs.html")

"""Serves the pages about the site as a whole, and its health check."""

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from leaderboard.core.evidence import Evidence
from leaderboard.formats import official_table
from leaderboard.queries.history import find_test_list, history, public_events
from leaderboard.web.pages import public_page, requested_page


@public_page
def about_page(request: HttpRequest) -> HttpResponse:
    context = {
        "contact": settings.LEADERBOARD_CONTACT,
        "evidence_levels": list(Evidence),
        "official_table": official_table,
    }
    return render(request, "about.html", context)


@public_page
def history_page(request: HttpRequest) -> HttpResponse:
    page = requested_page(request, history())
    return render(request, "history.html", {"page": page, "events": public_events(page)})


@public_page
def history_tests_page(request: HttpRequest, event_id: int) -> HttpResponse:
    """Lists the tests that one event in the history struck, or whose strikes it undid."""
    event, strike_details = find_test_list(event_id)
    context = {"event": event, "page": requested_page(request, strike_details)}
    return render(request, "history_tests.html", context)


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Tells a monitor whether the site can read its database."""
    try:
        with connection.cursor() as cursor:
            # The query reads a table, because SQLite answers a bare SELECT 1 without reading its file.
            cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
    except Error:
        return JsonResponse({"status": "error", "database": "error"}, status=503)
    return JsonResponse({"status": "ok", "database": "ok"})

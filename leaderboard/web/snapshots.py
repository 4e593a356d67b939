"""Serves the list of snapshots, a snapshot's page, and its downloads."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.queries.lookups import find_snapshot
from leaderboard.queries.snapshots.changes import ChangesParameters
from leaderboard.queries.snapshots.showing import show, snapshot_list
from leaderboard.web.pages import public_page, requested_page


@public_page
def snapshot_list_page(request: HttpRequest) -> HttpResponse:
    page = requested_page(request, snapshot_list(request.user))
    return render(request, "snapshots/list.html", {"page": page})


@public_page
def snapshot_page(request: HttpRequest, name: str) -> HttpResponse:
    parameters = ChangesParameters.from_query(request.GET)
    shown = show(find_snapshot(request.user, name))
    context = {
        "snapshot": shown.snapshot,
        "frozen": shown.frozen,
        "changes": parameters.changes(request.user, shown),
    }
    return render(request, "snapshots/snapshot.html", context)


@public_page
def snapshot_file(request: HttpRequest, name: str, extension: str) -> HttpResponse:
    return HttpResponse(show(find_snapshot(request.user, name)).json_text, content_type="application/json")

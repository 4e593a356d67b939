"""Serves the list of snapshots, a snapshot's page, and its downloads."""

from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from leaderboard.formats.snapshots import FrozenRow
from leaderboard.queries.lookups import NotFoundError, find_snapshot
from leaderboard.queries.snapshots import downloads
from leaderboard.queries.snapshots.changes import ChangesParameters
from leaderboard.queries.snapshots.showing import ShownSnapshot, load_shown_snapshot, snapshot_list
from leaderboard.web.exports import CSV_CONTENT_TYPE, download, latex_download, markdown_download
from leaderboard.web.pages import public_page, requested_page

_FORMAT_BY_EXTENSION = {"json": "JSON", "csv": "CSV", "md": "Markdown", "tex": "LaTeX", "bib": "BibTeX"}


class _LinkedRow(NamedTuple):
    row: FrozenRow
    # This is the URL of the row's run, or of its configuration if the row is a mean of several runs. It is
    # blank if none of the row's runs has a page any more.
    url: str


@public_page
def snapshot_list_page(request: HttpRequest) -> HttpResponse:
    page = requested_page(request, snapshot_list(request.user))
    return render(request, "snapshots/list.html", {"page": page})


@public_page
def snapshot_page(request: HttpRequest, name: str) -> HttpResponse:
    parameters = ChangesParameters.from_query(request.GET)
    snapshot = find_snapshot(request.user, name)
    shown_snapshot = load_shown_snapshot(snapshot)
    url = request.build_absolute_uri(snapshot.get_absolute_url())
    snapshots_of_board = snapshot_list(request.user).filter(
        board=snapshot.board, board_slug=snapshot.board_slug
    )
    context = {
        "snapshot": snapshot,
        "shown": shown_snapshot,
        "frozen": shown_snapshot.frozen,
        "usual_agent": shown_snapshot.frozen.usual_agent,
        "ranked_rows": [_linked(row, shown_snapshot) for row in shown_snapshot.frozen.results],
        "partial_rows": [_linked(row, shown_snapshot) for row in shown_snapshot.frozen.partial],
        "notes": downloads.snapshot_notes(shown_snapshot.frozen),
        "changes": parameters.changes(request.user, shown_snapshot),
        "earlier_snapshots": snapshots_of_board.filter(created__lt=snapshot.created),
        "formats": _FORMAT_BY_EXTENSION,
        "bibtex": downloads.snapshot_bibtex(shown_snapshot, url),
    }
    return render(request, "snapshots/snapshot.html", context)


@public_page
def snapshot_file(request: HttpRequest, name: str, extension: str) -> HttpResponse:
    shown_snapshot = load_shown_snapshot(find_snapshot(request.user, name))
    url = request.build_absolute_uri(shown_snapshot.snapshot.get_absolute_url())
    filename = f"{name}.{extension}"
    match extension:
        case "json":
            return download(shown_snapshot.json_text, content_type="application/json", filename=filename)
        case "csv":
            return download(
                downloads.snapshot_csv(shown_snapshot), content_type=CSV_CONTENT_TYPE, filename=filename
            )
        case "md":
            return markdown_download(downloads.snapshot_table(shown_snapshot, url), name=name)
        case "tex":
            return latex_download(downloads.snapshot_table(shown_snapshot, url), name=name)
        case "bib":
            bibtex = downloads.snapshot_bibtex(shown_snapshot, url) + "\n"
            return download(bibtex, content_type="text/x-bibtex; charset=utf-8", filename=filename)
    raise NotFoundError(f"A snapshot's file has one of these endings: {', '.join(_FORMAT_BY_EXTENSION)}.")


def _linked(row: FrozenRow, shown_snapshot: ShownSnapshot) -> _LinkedRow:
    runs = [
        shown_snapshot.current_runs[run_id] for run_id in row.runs if run_id in shown_snapshot.current_runs
    ]
    if not runs:
        return _LinkedRow(row=row, url="")
    if row.run_count == 1:
        return _LinkedRow(row=row, url=runs[0].get_absolute_url())
    return _LinkedRow(row=row, url=reverse("configuration", args=[runs[0].configuration_id]))

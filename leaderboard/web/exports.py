"""Serves the downloads: a board as CSV or in the registry's format, and a run as a registry entry."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.http import content_disposition_header

from leaderboard.formats.registry_entry import zip_files
from leaderboard.queries.exports import board_export, run_export
from leaderboard.queries.listings import StandingsListing
from leaderboard.queries.lookups import find_board, find_run
from leaderboard.queries.standings_csv import standings_csv
from leaderboard.web.pages import public_page


@public_page
def board_csv(request: HttpRequest, slug: str) -> HttpResponse:
    listing = StandingsListing.from_query(request.GET)
    board = find_board(request.user, slug)
    csv_text = standings_csv(listing.filtered_standings(board))
    return _download(csv_text, content_type="text/csv; charset=utf-8", filename=f"{board.slug}-standings.csv")


@public_page
def board_json(request: HttpRequest, slug: str) -> HttpResponse:
    board = find_board(request.user, slug)
    return JsonResponse(board_export(board), json_dumps_params={"indent": 2})


@public_page
def run_zip(request: HttpRequest, run_id: str) -> HttpResponse:
    """Sends a run as a zipped registry entry, without its results on tasks that are not on its board."""
    run, _ = find_run(request.user, run_id)
    archive = zip_files(run.id, run_export(run, include_off_board_tasks=False))
    return _download(archive, content_type="application/zip", filename=f"{run.id}.zip")


def _download(content: str | bytes, content_type: str, filename: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=filename)
    return HttpResponse(content, content_type=content_type, headers={"Content-Disposition": disposition})

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.http import content_disposition_header

from leaderboard.formats.registry_entry import zipped
from leaderboard.queries.exports import board_export, run_export
from leaderboard.queries.listings import StandingsListing
from leaderboard.queries.lookups import find_board, find_run
from leaderboard.queries.standings_csv import standings_csv
from leaderboard.web.pages import public_page


def _download(content: str | bytes, content_type: str, name: str) -> HttpResponse:
    return HttpResponse(
        content, content_type, headers={"Content-Disposition": content_disposition_header(True, name)}
    )


@public_page
def board_csv(request: HttpRequest, slug: str) -> HttpResponse:
    table = StandingsListing.of(request.GET).view_of(find_board(request.user, slug))
    return _download(standings_csv(table), "text/csv; charset=utf-8", f"{table.board.slug}-standings.csv")


@public_page
def board_json(request: HttpRequest, slug: str) -> HttpResponse:
    return JsonResponse(board_export(find_board(request.user, slug)), json_dumps_params={"indent": 2})


@public_page
def run_zip(request: HttpRequest, run_id: str) -> HttpResponse:
    run, _ = find_run(request.user, run_id)
    return _download(zipped(run.id, run_export(run, whole=False)), "application/zip", f"{run.id}.zip")

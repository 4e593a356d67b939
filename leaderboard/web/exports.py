"""Serves the downloads of a board and of a run."""

import gzip
from typing import IO

from django.http import FileResponse, HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.utils.http import content_disposition_header

from leaderboard.core.draft_ids import without_link_secrets
from leaderboard.formats.latex import write_latex
from leaderboard.formats.markdown import write_markdown
from leaderboard.formats.registry_entry import zip_files
from leaderboard.formats.score_table import ScoreTable
from leaderboard.formats.spreadsheet import write_csv_file
from leaderboard.queries import bulk_files
from leaderboard.queries.draft_parameters import StandingsWithDraftsListing, find_drafts
from leaderboard.queries.exports import board_export, run_export
from leaderboard.queries.lookups import NotFoundError, find_board, find_run
from leaderboard.queries.score_tables import standings_table
from leaderboard.queries.selection_parameters import SelectionParameters, only_parameters
from leaderboard.queries.selection_table import selection_table
from leaderboard.queries.standings import Standings
from leaderboard.queries.standings_csv import standings_csv
from leaderboard.queries.ticked_rows import only_ticked_rows
from leaderboard.web.built_files import open_or_build_download
from leaderboard.web.compression import GZIP_CONTENT_TYPE, ZIP_CONTENT_TYPE
from leaderboard.web.draft_downloads import accepting_token_for_drafts
from leaderboard.web.pages import public_download, public_page

CSV_CONTENT_TYPE = "text/csv; charset=utf-8"


@accepting_token_for_drafts
@public_page
def board_csv(request: HttpRequest, slug: str) -> HttpResponse:
    csv_text = without_link_secrets(standings_csv(_requested_standings(request, slug)))
    return download(csv_text, content_type=CSV_CONTENT_TYPE, filename=f"{slug}-standings.csv")


@accepting_token_for_drafts
@public_page
def board_markdown(request: HttpRequest, slug: str) -> HttpResponse:
    return markdown_download(_requested_table(request, slug), name=f"{slug}-standings")


@accepting_token_for_drafts
@public_page
def board_latex(request: HttpRequest, slug: str) -> HttpResponse:
    return latex_download(_requested_table(request, slug), name=f"{slug}-standings")


@accepting_token_for_drafts
@public_page
def selection_markdown(request: HttpRequest, slug: str) -> HttpResponse:
    return markdown_download(_requested_selection_table(request, slug), name=f"{slug}-selection")


@accepting_token_for_drafts
@public_page
def selection_latex(request: HttpRequest, slug: str) -> HttpResponse:
    return latex_download(_requested_selection_table(request, slug), name=f"{slug}-selection")


@public_page
def board_json(request: HttpRequest, slug: str) -> HttpResponse:
    board = find_board(request.user, slug)
    return JsonResponse(board_export(board), json_dumps_params={"indent": 2})


@public_download
def board_results_csv(request: HttpRequest, slug: str) -> FileResponse:
    board = find_board(request.user, slug)

    def write(file: IO[bytes]) -> None:
        write_csv_file(file, bulk_files.RESULTS_HEADER, bulk_files.result_rows(board))

    file = open_or_build_download(request, f"results {board.slug}", write)
    return _streamed_download(file, content_type=CSV_CONTENT_TYPE, filename=f"{board.slug}-results.csv")


@accepting_token_for_drafts
@public_download
def run_tests_csv(request: HttpRequest, run_id: str) -> FileResponse:
    run, _ = find_run(request.user, run_id)
    if not bulk_files.has_test_outcomes(run):
        raise NotFoundError(f"The results of single tests are not known for the run {run.id}.")

    def write(file: IO[bytes]) -> None:
        # The gzip header gets no name and no time, so that the same data always gives the same bytes.
        with gzip.GzipFile(fileobj=file, mode="wb", filename="", mtime=0, compresslevel=6) as gzip_file:
            write_csv_file(gzip_file, bulk_files.TESTS_HEADER, bulk_files.outcome_rows(run))

    file = open_or_build_download(request, f"tests {run.id}", write)
    return _streamed_download(
        file, content_type=GZIP_CONTENT_TYPE, filename=f"{run.id_in_files}-tests.csv.gz"
    )


@accepting_token_for_drafts
@public_download
def run_zip(request: HttpRequest, run_id: str) -> FileResponse:
    """Sends a run as a zipped registry entry, without its results on tasks that are not on its board."""
    run, _ = find_run(request.user, run_id)

    def write(file: IO[bytes]) -> None:
        file.write(zip_files(run.id_in_files, run_export(run, include_off_board_tasks=False)))

    file = open_or_build_download(request, f"entry {run.id}", write)
    return _streamed_download(file, content_type=ZIP_CONTENT_TYPE, filename=f"{run.id_in_files}.zip")


def markdown_download(table: ScoreTable, name: str) -> HttpResponse:
    """Sends the table as Markdown. `name` is the file's name without its ending."""
    content_type = "text/markdown; charset=utf-8"
    return download(write_markdown(table), content_type=content_type, filename=f"{name}.md")


def latex_download(table: ScoreTable, name: str) -> HttpResponse:
    """Sends the table as LaTeX. `name` is the file's name without its ending."""
    return download(write_latex(table), content_type="text/x-tex; charset=utf-8", filename=f"{name}.tex")


def _requested_standings(request: HttpRequest, slug: str) -> Standings:
    """Returns the board's ranking as the query string filters it, with any drafts that the query names."""
    listing = StandingsWithDraftsListing.from_query(request.GET)
    board = find_board(request.user, slug)
    # Each `?run=` names a row that the reader ticked on the page. If there are any, only those rows are kept.
    ticked_values = request.GET.getlist("run")
    drafts = find_drafts(request.user, listing.cleaned_data["draft"] + ticked_values, board)
    return only_ticked_rows(request.user, listing.filtered_standings(board, drafts), ticked_values)


def _requested_table(request: HttpRequest, slug: str) -> ScoreTable:
    requested_standings = _requested_standings(request, slug)
    page_url = requested_standings.board.get_absolute_url()
    # The table cites `page_url` as its source. Filters are left out of that URL because they only choose
    # rows. `?strikes=official` is kept, because it changes the figures: it ignores this site's own strikes.
    if requested_standings.without_local_strikes:
        page_url += "?strikes=official"
    return standings_table(requested_standings, url=request.build_absolute_uri(page_url))


def _requested_selection_table(request: HttpRequest, slug: str) -> ScoreTable:
    board = find_board(request.user, slug)
    parameters = SelectionParameters.from_query(request.GET)
    query = only_parameters(request.GET, parameters.fields)
    page_url = request.build_absolute_uri(reverse("selection", args=[board.slug], query=query))
    return selection_table(parameters.selection(request.user, board), url=without_link_secrets(page_url))


def download(content: str | bytes, content_type: str, filename: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=filename)
    return HttpResponse(content, content_type=content_type, headers={"Content-Disposition": disposition})


def _streamed_download(file: IO[bytes], content_type: str, filename: str) -> FileResponse:
    return FileResponse(file, as_attachment=True, filename=filename, content_type=content_type)

"""Serves the page that ranks a board's runs on the tasks that a reader chooses."""

from django.http import HttpRequest, HttpResponse

from leaderboard.queries.lookups import find_board
from leaderboard.queries.selection_parameters import SelectionParameters
from leaderboard.web.analysis.tabs import render_tab
from leaderboard.web.pages import public_page


@public_page
def selection_page(request: HttpRequest, slug: str) -> HttpResponse:
    board = find_board(request.user, slug)
    parameters = SelectionParameters.from_query(request.GET)
    context = {
        "selection": parameters.selection(request.user, board),
        "listing": parameters.row_listing(),
    }
    return render_tab(request, "selection", board, context)

"""Serves a board's ranking, which is also the home page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.core.evidence import Evidence
from leaderboard.models import Board
from leaderboard.queries.filtering import OneOf
from leaderboard.queries.listings import StandingsListing
from leaderboard.queries.lookups import find_board
from leaderboard.queries.standings import standings
from leaderboard.web import choices
from leaderboard.web.pages import public_page


class _BoardListing(StandingsListing):
    metric = OneOf(choices.SCORE_LABELS, "The chart's metric.")


@public_page
def board_page(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    # plotly is slow to import, so the chart's module is imported only when a chart is needed.
    from leaderboard.web.charts.cost import cost_chart

    board = find_board(request.user, slug or request.GET.get("board"))
    listing = _BoardListing.from_query(request.GET)
    filtered_standings = listing.filtered_standings(board)
    metric = listing.cleaned_data["metric"] or "almost"
    # The menus and the notices are about all of the board's runs, whatever the filters leave.
    runs = [scored_run.run for scored_run in standings(board).scored_runs]
    headlines = [run.revision.headline for run in runs if not run.revision.has_tasks]
    context = {
        "board": board,
        "boards": Board.objects.visible_to(request.user).in_menu_order(),
        "tab": "ranking",
        "listing": listing,
        "table": filtered_standings,
        "can_compare": sum(run.revision.has_tasks for run in runs) > 1,
        "is_empty": not runs,
        "headline_count": len(headlines),
        "headline_sources": sorted({(headline.source, headline.date) for headline in headlines}),
        "providers": choices.distinct_names(run.configuration.provider for run in runs),
        "agents": choices.distinct_names(run.configuration.agent for run in runs),
        "open_weights_labels": choices.OPEN_WEIGHTS_LABELS,
        "evidence_labels": {level: level.label for level in Evidence},
        "score_labels": choices.SCORE_LABELS,
        "metric": metric,
        "chart": cost_chart(filtered_standings.results, metric, board),
    }
    return render(request, "board.html", context)

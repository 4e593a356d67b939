from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.core.evidence import Evidence
from leaderboard.models import Board
from leaderboard.queries.filtering import OneOf
from leaderboard.queries.listings import StandingsListing
from leaderboard.queries.lookups import find_board
from leaderboard.queries.standings import standings
from leaderboard.web import choices
from leaderboard.web.charts import METRICS, cost_chart
from leaderboard.web.pages import public_page


class _BoardListing(StandingsListing):
    metric = OneOf(METRICS, "The chart's metric.")


@public_page
def board(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    board = find_board(request.user, slug or request.GET.get("board"))
    listing = _BoardListing.of(request.GET)
    table, scored_runs = listing.view_of(board), standings(board).scored_runs
    metric = listing.cleaned_data["metric"] or "almost"
    published = [
        scored_run.run.revision.headline
        for scored_run in scored_runs
        if not scored_run.run.revision.has_tasks
    ]
    context = {
        "board": board,
        "boards": Board.objects.visible_to(request.user).in_menu_order(),
        "listing": listing,
        "table": table,
        "view": "ranking",
        "can_compare": sum(scored_run.run.revision.has_tasks for scored_run in scored_runs) > 1,
        "is_empty": not scored_runs,
        "headline_count": len(published),
        "headline_sources": sorted({(headline.source, headline.date) for headline in published}),
        "providers": choices.names(scored_run.run.configuration.provider for scored_run in scored_runs),
        "agents": choices.names(scored_run.run.configuration.agent for scored_run in scored_runs),
        "weights": choices.WEIGHTS,
        "levels": {level: level.label for level in Evidence},
        "metrics": METRICS,
        "metric": metric,
        "chart": cost_chart(table.results, metric, board.slug, board.simulated),
    }
    return render(request, "board.html", context)

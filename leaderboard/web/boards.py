"""Serves a board's ranking, which is also the home page."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.core.evidence import Evidence
from leaderboard.models import Board
from leaderboard.models.boards import SAMPLE_BOARD_SLUG
from leaderboard.queries.analysis.left_out import LeftOutReason, headline_rows_of_larger_boards, leave_out
from leaderboard.queries.analysis.offered import offered_analyses
from leaderboard.queries.board_menu import boards_in_menu
from leaderboard.queries.draft_parameters import StandingsWithDraftsListing
from leaderboard.queries.draft_rows import standings_with
from leaderboard.queries.drafts import other_drafts_of_same_owners
from leaderboard.queries.filtering import OneOf
from leaderboard.queries.intervals import intervals_with_drafts
from leaderboard.queries.lookups import find_board
from leaderboard.queries.standings import Row, Standings
from leaderboard.web import choices
from leaderboard.web.pages import public_page
from leaderboard.web.ranking_table import RankingTable, ranking_table


class _BoardListing(StandingsWithDraftsListing):
    metric = OneOf(choices.SCORE_LABELS, "Shows the chart of this score against cost, in place of the table.")


@public_page
def board_page(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    board = find_board(request.user, slug or request.GET.get("board"))
    listing = _BoardListing.from_query(request.GET)
    drafts = listing.drafts(request.user, board)
    filtered = listing.filtered_standings(board, drafts)
    # The menus and the notices are about all of the board's runs, whatever the filters leave.
    unfiltered = standings_with(drafts, board, filtered.without_local_strikes)
    runs = [scored_run.run for scored_run in unfiltered.scored_runs]
    headlines = [run.revision.headline for run in runs if not run.revision.has_task_scores]
    metric = listing.cleaned_data["metric"]
    context = {
        "board": board,
        "tab": "ranking",
        "listing": listing,
        "drafts": drafts,
        "more_drafts": other_drafts_of_same_owners(request.user, drafts, board),
        "table": filtered,
        "row_count": len(unfiltered.rows),
        "left_out": headline_rows_of_larger_boards(board),
        "has_task_scores": len(headlines) < len(runs),
        "headline_count": len(headlines),
        "headline_sources": sorted({(headline.source, headline.date) for headline in headlines}),
        "sample": _sample_board_to_offer(request, board),
        "providers": choices.distinct_names(run.configuration.provider for run in runs),
        "agents": choices.distinct_names(run.configuration.agent for run in runs),
        "open_weights_labels": choices.OPEN_WEIGHTS_LABELS,
        "evidence_labels": {level: level.label for level in Evidence},
        "export_query": _export_query(request),
        "metric": metric,
    }
    if metric:
        context |= _chart_context(filtered, metric)
    else:
        context |= _table_context(filtered, unfiltered, listing.cleaned_data["ordering"])
    return render(request, "board.html", context)


def _chart_context(filtered: Standings, metric: str) -> dict[str, Any]:
    # plotly is slow to import, so the chart's module is imported only when a chart is needed.
    from leaderboard.web.charts.cost import cost_chart

    board = filtered.board
    without_cost = [row for row in filtered.ranked_rows if row.figures.cost_per_task is None]
    # Resolved and Almost are always known, so a row without the chosen score lacks a pass rate.
    without_score = [
        row
        for row in filtered.ranked_rows
        if getattr(row.figures, metric) is None and row not in without_cost
    ]
    left_off_chart = [
        *leave_out(without_cost, board, LeftOutReason.COST_UNKNOWN),
        *leave_out(without_score, board, LeftOutReason.NO_PASS_RATE),
        *leave_out(filtered.partial, board, LeftOutReason.PARTIAL),
    ]
    return {
        "left_off_chart": left_off_chart,
        "left_out_of_image": headline_rows_of_larger_boards(board) + left_off_chart,
        "score_labels": choices.SCORE_LABELS,
        "chart": cost_chart(filtered.ranked_rows, metric, board),
    }


def _table_context(filtered: Standings, unfiltered: Standings, ordering: str | None) -> dict[str, Any]:
    board = filtered.board
    intervals = intervals_with_drafts(filtered)

    def table_of(rows: list[Row], unfiltered_rows: list[Row]) -> RankingTable:
        return ranking_table(
            rows,
            board=board,
            task_count=filtered.task_count,
            intervals=intervals,
            ordering=ordering,
            unfiltered_rows=unfiltered_rows,
        )

    return {
        "ranking": table_of(filtered.ranked_rows, unfiltered.ranked_rows),
        "partial_ranking": table_of(filtered.partial, unfiltered.partial),
        # A reader can tick rows' boxes to compare or export those rows, or to plot their task scores.
        "can_tick": len(unfiltered.rows) > 1,
        "can_plot": "distribution" in offered_analyses(board) and not unfiltered.drafts,
    }


def _sample_board_to_offer(request: HttpRequest, board: Board) -> Board | None:
    """Returns the sample board to link to, or None if it is this board or is not in the menu of boards."""
    for other_board in boards_in_menu(request.user, board):
        if other_board.slug == SAMPLE_BOARD_SLUG and other_board.simulated and other_board != board:
            return other_board
    return None


def _export_query(request: HttpRequest) -> str:
    """Returns the query string that gives a download this view's filters and ordering."""
    query = request.GET.copy()
    for page_parameter in ("metric", "board", "page", "partial-page"):
        query.pop(page_parameter, None)
    return f"?{query.urlencode()}" if query else ""

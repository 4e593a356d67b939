"""Serves the analyses of a whole board."""

from typing import NamedTuple

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from leaderboard.core.figures import MIN_ALMOST_SCORE
from leaderboard.queries.analysis.breakdowns import Breakdown, RowBreakdown, breakdowns
from leaderboard.queries.analysis.distribution import distribution, heatmap
from leaderboard.queries.analysis.health import health
from leaderboard.queries.analysis.left_out import LeftOutReason, LeftOutRow
from leaderboard.queries.analysis.lenses import offered_lenses, through_lens
from leaderboard.queries.analysis.near_misses import NEAR_MISS_MAX_TESTS
from leaderboard.queries.analysis.offered import offered_analyses
from leaderboard.queries.analysis.parameters import (
    HEALTH_LISTS,
    ChangedResultListing,
    HealthListing,
    ThresholdParameters,
)
from leaderboard.queries.analysis.plotted_curves import plot_of
from leaderboard.queries.analysis.uncertainty import uncertainty
from leaderboard.queries.filtering import OneOf, Parameters
from leaderboard.queries.lookups import find_board
from leaderboard.web.analysis.tabs import render_tab
from leaderboard.web.choices import SCORE_LABELS
from leaderboard.web.pages import public_page, requested_page

# The health page shows this many items of each list, until the reader asks for a whole list.
_ITEMS_SHOWN_AT_FIRST = 15
_HEATMAP_RUNS_PER_PAGE = 30
# In floating point, 100 * 0.57 is just under 57. Adding this keeps the heatmap from showing 56.
_ROUNDING_TOLERANCE = 1e-9


# Here a metric is not a result's cost or the like, but one of Resolved, Almost and pass rate.
class _MetricParameters(Parameters):
    metric = OneOf(SCORE_LABELS, "What the tables and the chart show.")


class _HeatmapCell(NamedTuple):
    run_id: str
    # This is the run's score on the task, rounded down, or None if it has no score.
    percent: int | None
    # This is true if the score is high enough to count as Almost, which includes a perfect score.
    is_almost: bool


class _HeatmapRow(NamedTuple):
    task_id: str
    task_name: str
    cells: list[_HeatmapCell]


class _BreakdownCell(NamedTuple):
    # This is the row's Resolved, Almost or pass rate on one group of tasks, such as those in Rust. It is None
    # if the row has no task in the group.
    percent: float | None
    task_count: int


@public_page
def distribution_page(request: HttpRequest, slug: str) -> HttpResponse:
    # plotly is slow to import, so the chart's module is imported only when a chart is needed.
    from leaderboard.web.charts.analysis import distribution_chart

    board = find_board(request.user, slug)
    board_distribution = distribution(board, ThresholdParameters.from_query(request.GET).percent)
    # Each checkbox that the reader ticked submits a value that names a row to plot.
    ticked_values = {value for value in request.GET.getlist("run") if value}
    plot = plot_of(board, board_distribution, ticked_values)
    context = {
        "distribution": board_distribution,
        "plot": plot,
        # When a reader saves the chart as an image, a note in it says how many rows cannot be drawn. Partial
        # runs are in `left_out` only because they have no rank. They can be drawn, so the note omits them.
        "left_out_of_image": [
            row for row in board_distribution.left_out if row.reason is not LeftOutReason.PARTIAL
        ],
        "chart": distribution_chart(plot.curves, board_distribution.threshold) if plot.curves else None,
    }
    return render_tab(request, "distribution", board, context)


@public_page
def heatmap_page(request: HttpRequest, slug: str) -> HttpResponse:
    board = find_board(request.user, slug)
    board_heatmap = heatmap(board)
    task_names = {task.id: task.name for task in board.tasks.all()}
    page = Paginator(board_heatmap.results, _HEATMAP_RUNS_PER_PAGE).get_page(request.GET.get("page"))
    rows = []
    for task_index, task_id in enumerate(board_heatmap.tasks):
        cells = [_heatmap_cell(run.who.runs[0], run.scores[task_index]) for run in page]
        rows.append(_HeatmapRow(task_id=task_id, task_name=task_names[task_id], cells=cells))
    context = {
        "page": page,
        "rows": rows,
        "left_out": board_heatmap.left_out,
        "left_out_of_image": board_heatmap.left_out,
    }
    return render_tab(request, "heatmap", board, context)


def _heatmap_cell(run_id: str, score: float | None) -> _HeatmapCell:
    if score is None:
        return _HeatmapCell(run_id=run_id, percent=None, is_almost=False)
    # The score is rounded down, so that it never seems to reach Almost or Resolved when it does not.
    percent = int(100 * score + _ROUNDING_TOLERANCE)
    return _HeatmapCell(run_id=run_id, percent=percent, is_almost=score >= MIN_ALMOST_SCORE)


@public_page
def breakdowns_page(request: HttpRequest, slug: str) -> HttpResponse:
    # plotly is slow to import, so the chart's module is imported only when a chart is needed.
    from leaderboard.web.charts.analysis import release_date_chart

    board = find_board(request.user, slug)
    metric = _MetricParameters.from_query(request.GET).cleaned_data["metric"] or "pass_rate"
    board_breakdowns = breakdowns(board)
    # Every row has Resolved and Almost, but a headline run (with totals only) may lack its pass rate.
    releases_without_figure = [
        LeftOutRow.from_label(release.who, LeftOutReason.NO_PASS_RATE)
        for release in board_breakdowns.releases
        if getattr(release, metric) is None
    ]
    left_out_of_chart = board_breakdowns.left_out_of_releases + releases_without_figure
    context = {
        "breakdowns": board_breakdowns,
        "is_offered": "breakdowns" in offered_analyses(board),
        "left_out_of_chart": left_out_of_chart,
        "left_out_of_image": left_out_of_chart,
        "by_language": _breakdown_table(board_breakdowns.language, metric),
        "by_difficulty": _breakdown_table(board_breakdowns.difficulty, metric),
        "by_solution_language": _breakdown_table(board_breakdowns.written_in, metric),
        "metric": metric,
        "score_labels": SCORE_LABELS,
        "chart": release_date_chart(board_breakdowns.releases, metric),
    }
    return render_tab(request, "breakdowns", board, context)


def _breakdown_table(breakdown: Breakdown, metric: str) -> dict[str, object]:
    """Returns the table that analysis/groups.html shows, with a column for each group of tasks."""
    row_breakdowns = breakdown.results
    rows = []
    for row in row_breakdowns:
        cells = [_breakdown_cell(row, group_name, metric) for group_name in breakdown.groups]
        rows.append({"who": row.who, "cells": cells})
    return {"groups": breakdown.groups, "rows": rows}


def _breakdown_cell(row: RowBreakdown, group_name: str, metric: str) -> _BreakdownCell:
    group = row.groups.get(group_name)
    if group is None:
        return _BreakdownCell(percent=None, task_count=0)
    # `group.tasks` is the number of tasks in the group.
    return _BreakdownCell(percent=getattr(group.figures, metric), task_count=group.tasks)


@public_page
def uncertainty_page(request: HttpRequest, slug: str) -> HttpResponse:
    board = find_board(request.user, slug)
    board_uncertainty = uncertainty(board)
    row_uncertainties = board_uncertainty.results
    has_rank_ranges = any(row.best_rank for row in row_uncertainties)
    context = {"uncertainty": board_uncertainty, "has_rank_ranges": has_rank_ranges}
    return render_tab(request, "uncertainty", board, context)


@public_page
def health_page(request: HttpRequest, slug: str) -> HttpResponse:
    """Shows the health of the board's tests, such as which are ignored and which no run passes."""
    board = find_board(request.user, slug)
    listing = HealthListing.from_query(request.GET)
    board_health = health(board)
    filtered_health = listing.filtered_health(board_health)
    name_of_list_shown_whole = listing.cleaned_data["whole"]
    pages = {}
    for name in HEALTH_LISTS:
        items = getattr(filtered_health, name)
        if name == name_of_list_shown_whole:
            pages[name] = requested_page(request, items)
        else:
            pages[name] = Paginator(items, _ITEMS_SHOWN_AT_FIRST).page(1)
    context = {
        "health": board_health,
        "listing": listing,
        "pages": pages,
        "name_of_list_shown_whole": name_of_list_shown_whole,
        "near_miss_limit": NEAR_MISS_MAX_TESTS,
    }
    return render_tab(request, "health", board, context)


@public_page
def lenses_page(request: HttpRequest, slug: str, lens: str | None = None) -> HttpResponse:
    """Shows the board through the lens whose slug is `lens`, or else lists the lenses."""
    board = find_board(request.user, slug)
    has_ranking_to_test = "lenses" in offered_analyses(board)
    lenses = offered_lenses(board).results
    if not has_ranking_to_test:
        # The built-in lenses show whether other weights for the tests would change the ranking, so they are
        # hidden if there are too few rows to rank. A lens that an admin made stays listed, because it still
        # shows what its rules do to a single run.
        lenses = [offered for offered in lenses if not offered.built_in or offered.slug == lens]
    context: dict[str, object] = {"lenses": lenses, "has_ranking_to_test": has_ranking_to_test}
    if lens:
        lens_ranking = through_lens(board, lens)
        changed_results = lens_ranking.changed_results()
        listing = ChangedResultListing.from_query(request.GET)
        context |= {
            "lens_ranking": lens_ranking,
            "changed_count": len(changed_results),
            "listing": listing,
            "page": requested_page(request, listing.apply(changed_results)),
            "row_names": {row.who.configuration: row.who.name for row in lens_ranking.results},
        }
    return render_tab(request, "lenses", board, context)

"""Serves the page of a run, and the page of a configuration with all of its runs."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.queries.analysis.left_out import headline_rows_of_larger_boards
from leaderboard.queries.analysis.rollouts import rollouts
from leaderboard.queries.behaviour.analysed_files import has_files_to_analyse
from leaderboard.queries.configurations import configuration_summary
from leaderboard.queries.draft_rows import standings_with
from leaderboard.queries.filtering import OneOf, Parameters
from leaderboard.queries.lookups import find_configuration, find_run
from leaderboard.queries.result_page_listings import RunPageListing
from leaderboard.queries.results import ScoreBand, TaskScore, run_results
from leaderboard.queries.run_surroundings import example_result, intervals_of, neighbourhood
from leaderboard.queries.runs import RunSummary, run_summary
from leaderboard.queries.selection_parameters import attempted_tasks_url
from leaderboard.queries.standings import Row
from leaderboard.web import choices
from leaderboard.web.histogram import histogram
from leaderboard.web.pages import public_page
from leaderboard.web.sharing import share_snippets


class _ChartParameters(Parameters):
    metric = OneOf(choices.SCORE_LABELS, "The chart's metric.")


@public_page
def run_page(request: HttpRequest, run_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    listing = RunPageListing.from_query(request.GET)
    summary = run_summary(run, board)
    # The histogram and the filters' menus are built from all of the run's results, not the filtered ones.
    results = run_results(run, board)
    tasks = [result.task for result in results]
    scores = [result.score for result in results if result.score is not None]
    attempted_ids = [result.task.id for result in results if result.score is not None]
    context = {
        "run": run,
        "board": board,
        "summary": summary,
        "rank_note": _rank_note(summary),
        "share_snippets": share_snippets(request, summary),
        "listing": listing,
        "results": listing.apply(_best_first(results)),
        "histogram": histogram(scores),
        "has_solution_languages": any(result.language for result in results),
        "has_tests": any(result.has_tests for result in results),
        "has_files_to_analyse": has_files_to_analyse(run, board),
        "revisions": list(run.revisions.all()),
        "score_band_labels": {band: band.label for band in ScoreBand},
        "flag_labels": {flag.code: flag.label for result in results for flag in result.flags},
        "tasks": tasks,
        "attempted_count": len(attempted_ids),
        "attempted_tasks_url": attempted_tasks_url(run, attempted_ids, board),
        "category_labels": choices.category_labels(tasks),
        "language_labels": choices.language_labels(tasks),
        "difficulty_labels": choices.difficulty_labels(tasks),
    }
    # `summary.row` is the ranking's row that has this run, and may be the mean of several runs. The
    # confidence intervals are for this run alone, so they come from a new row that holds only this run.
    if summary.row:
        run_as_row = Row(rank=summary.rank, scored_runs=[summary.scored_run], figures=summary.figures)
        context["intervals"] = intervals_of(run_as_row, board)
        context["neighbours"] = neighbourhood(summary.row, board)
        context["left_out"] = headline_rows_of_larger_boards(board)
    if not run.revision.has_task_scores:
        context |= _headline_context(request, summary)
    return render(request, "run.html", context)


def _rank_note(summary: RunSummary) -> str:
    """Returns the words that go with the run's rank: which board it is on, or why there is no rank."""
    if summary.partial:
        return "partial: under 90% of tasks"
    return f"if published on {summary.board.name}" if summary.is_draft else f"on {summary.board.name}"


def _headline_context(request: HttpRequest, summary: RunSummary) -> dict[str, Any]:
    """Returns the extra context for a headline run, which has only totals and so no table of tasks.

    Its page shows a cost chart instead, and links to `example`: another run, whose tests can be browsed.
    """
    # plotly is slow to import, so the chart's module is imported only when a chart is needed.
    from leaderboard.web.charts.cost import cost_chart

    board = summary.board
    metric = _ChartParameters.from_query(request.GET).cleaned_data["metric"] or "almost"
    context = {"example": example_result(board), "metric": metric, "score_labels": choices.SCORE_LABELS}
    if summary.row:
        rows = standings_with([summary.run] if summary.is_draft else [], board).ranked_rows
        context["chart"] = cost_chart(rows, metric, board, marked_row=summary.row)
    return context


def _best_first(results: list[TaskScore]) -> list[TaskScore]:
    """Returns the results by falling score, with the tasks that were not attempted at the end."""
    return sorted(results, key=lambda result: -1 if result.score is None else result.score, reverse=True)


@public_page
def configuration_page(request: HttpRequest, slug: str) -> HttpResponse:
    configuration, board = find_configuration(request.user, slug, request.GET.get("board"))
    summary = configuration_summary(configuration, board)
    visible_runs = configuration.runs.visible_to(request.user).select_related("board")
    # A run of a larger board can be shown on this board too. It is then in `summary.runs`, and is not listed
    # a second time here.
    runs_on_other_boards = visible_runs.exclude(board=board).exclude(pk__in=summary.runs)
    context = {
        "configuration": configuration,
        "board": board,
        "summary": summary,
        "rollouts": rollouts(configuration, board),
        "rank_note": f"on {board.name}",
        "task_count": board.tasks.count(),
        "runs_on_other_boards": runs_on_other_boards,
    }
    if summary.ranked_row:
        context["intervals"] = intervals_of(summary.ranked_row, board)
        context["neighbours"] = neighbourhood(summary.ranked_row, board)
        context["left_out"] = headline_rows_of_larger_boards(board)
    return render(request, "configuration.html", context)

"""Serves the list of a board's tasks, the page of a task, and the page of one of its tests."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.queries.analysis.health import task_health
from leaderboard.queries.analysis.left_out import runs_without_task_scores
from leaderboard.queries.analysis.left_out_of_tests import runs_without_outcomes
from leaderboard.queries.listings import TaskListing, TestListing
from leaderboard.queries.lookups import find_board, find_task
from leaderboard.queries.result_page_listings import TaskPageListing
from leaderboard.queries.results import task_results
from leaderboard.queries.selection_parameters import TASK_FILTERS, named_task_ids, only_parameters
from leaderboard.queries.single_tests import find_test
from leaderboard.queries.tasks import ignored_counts_by_reason, task_summaries, task_summary, task_tests
from leaderboard.web import choices
from leaderboard.web.pages import public_page, requested_page


@public_page
def task_list_page(request: HttpRequest) -> HttpResponse:
    board = find_board(request.user, request.GET.get("board"))
    listing = TaskListing.from_query(request.GET)
    summaries = task_summaries(board)
    tasks = [summary.task for summary in summaries]
    shown_summaries = listing.apply(summaries)
    shown_tasks = [summary.task for summary in shown_summaries]
    # The page that ranks runs on a reader's own choice of tasks links here, with those tasks in the query
    # string. They are shown ticked, so that the reader can search for more tasks and add them.
    ticked_ids = named_task_ids(request.GET) & {task.id for task in tasks}
    context = {
        "board": board,
        "listing": listing,
        "summaries": shown_summaries,
        "tasks": shown_tasks,
        "ticked_ids": ticked_ids,
        "ticked_ids_not_shown": sorted(ticked_ids - {task.id for task in shown_tasks}),
        "filter_query": only_parameters(request.GET, TASK_FILTERS).urlencode(),
        "task_count": len(summaries),
        "left_out": runs_without_task_scores(board),
        "has_scores": any(summary.attempts for summary in summaries),
        "category_labels": choices.category_labels(tasks),
        "language_labels": choices.language_labels(tasks),
        "difficulty_labels": choices.difficulty_labels(tasks),
    }
    return render(request, "tasks.html", context)


@public_page
def task_page(request: HttpRequest, task_id: str) -> HttpResponse:
    task, board = find_task(request.user, task_id, request.GET.get("board"))
    # The page has two tables, so the parameters of the table of runs have a prefix.
    runs_listing = TaskPageListing.from_query(request.GET, prefix="runs")
    tests_listing = TestListing.from_query(request.GET)
    tests = task_tests(task, board)
    ignored_by_reason = ignored_counts_by_reason(tests)
    context = {
        "task": task,
        "board": board,
        "summary": task_summary(task, board),
        "health": task_health(task, board),
        "runs_listing": runs_listing,
        "results": runs_listing.apply(task_results(task, board)),
        "tests_listing": tests_listing,
        "page": requested_page(request, tests_listing.apply(tests)),
        "left_out_of_tests": runs_without_outcomes(task, board),
        "ignored_by_reason": ignored_by_reason,
        "ignore_reasons": list(ignored_by_reason),
        "counted_or_ignored_labels": choices.COUNTED_OR_IGNORED_LABELS,
    }
    return render(request, "task.html", context)


@public_page
def task_test_page(request: HttpRequest, task_id: str) -> HttpResponse:
    """Shows how the test `?name=` ended in each of the board's runs."""
    task, board = find_task(request.user, task_id, request.GET.get("board"))
    test = find_test(task, board, request.GET.get("name", ""))
    left_out = runs_without_outcomes(task, board, test.name)
    return render(request, "test.html", {"task": task, "board": board, "test": test, "left_out": left_out})

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.models import Board
from leaderboard.queries.analysis.health import task_health
from leaderboard.queries.listings import TaskListing, TaskResultListing, TestListing
from leaderboard.queries.lookups import find_board, find_task
from leaderboard.queries.outcomes import find_test
from leaderboard.queries.results import task_results
from leaderboard.queries.tasks import reason_counts, task_summaries, task_summary, task_tests
from leaderboard.web import choices
from leaderboard.web.pages import paged, public_page


@public_page
def tasks(request: HttpRequest) -> HttpResponse:
    board = find_board(request.user, request.GET.get("board"))
    listing, summaries = TaskListing.of(request.GET), task_summaries(board)
    context = {
        "board": board,
        "boards": Board.objects.visible_to(request.user).in_menu_order(),
        "listing": listing,
        "tasks": listing.apply(summaries),
        "task_count": len(summaries),
        "has_scores": any(summary.attempts for summary in summaries),
        "languages": choices.language_labels(summary.task for summary in summaries),
        "difficulties": choices.difficulty_labels(summary.task for summary in summaries),
    }
    return render(request, "tasks.html", context)


@public_page
def task(request: HttpRequest, task_id: str) -> HttpResponse:
    task, board = find_task(request.user, task_id, request.GET.get("board"))
    runs_listing, listing = TaskResultListing.of(request.GET, "runs"), TestListing.of(request.GET)
    tests = task_tests(task, board)
    context = {
        "task": task,
        "board": board,
        "boards": Board.objects.visible_to(request.user).filter(tasks=task).in_menu_order(),
        "summary": task_summary(task, board),
        "health": task_health(task, board),
        "runs_listing": runs_listing,
        "results": runs_listing.apply(task_results(task, board)),
        "listing": listing,
        "page": paged(request, listing.apply(tests)),
        "reasons": (reasons := reason_counts(tests)),
        "reason_names": list(reasons),
        "counted": choices.COUNTED_LABELS,
    }
    return render(request, "task.html", context)


@public_page
def task_test(request: HttpRequest, task_id: str) -> HttpResponse:
    task, board = find_task(request.user, task_id, request.GET.get("board"))
    test = find_test(task, board, request.GET.get("name", ""))
    return render(request, "test.html", {"task": task, "board": board, "test": test})

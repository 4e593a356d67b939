"""A run on a task, and on one of its tests."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.core.outcomes import Status
from leaderboard.queries.failure_text import result_details
from leaderboard.queries.listings import OutcomeListing
from leaderboard.queries.lookups import find_run, find_task_on
from leaderboard.queries.outcomes import find_outcome, find_test, run_tests
from leaderboard.queries.results import one_result
from leaderboard.web import choices
from leaderboard.web.pages import paged, public_page

_OTHER_RUNS = 30


@public_page
def result(request: HttpRequest, run_id: str, task_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    task, listing = find_task_on(board, task_id), OutcomeListing.of(request.GET)
    found, details = run_tests(run, task), result_details(run, task)
    page, present = paged(request, listing.apply(found.tests)), {test.status for test in found.tests}
    context = {
        "run": run,
        "board": board,
        "task": task,
        "result": one_result(run, task),
        "found": found,
        "details": details,
        "listing": listing,
        "page": page,
        "tests": [(test, details.failure(test)) for test in page],
        "branches": (branches := found.branches),
        "branch_names": sorted(branch.name for branch in branches),
        "statuses": {status: status.label for status in Status if status in present},
        "counted": choices.COUNTED_LABELS,
    }
    return render(request, "result.html", context)


@public_page
def outcome(request: HttpRequest, run_id: str, task_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    task = find_task_on(board, task_id)
    outcome = find_outcome(run, task, request.GET.get("name", ""))
    context = {
        "run": run,
        "board": board,
        "task": task,
        "outcome": outcome,
        "failure": result_details(run, task).failure(outcome),
        "test": find_test(task, board, outcome.name, known=True, most=_OTHER_RUNS),
    }
    return render(request, "test.html", context)

"""Serves the page of a run's result on a task, and the page of its outcome on one test."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.core.outcomes import Status
from leaderboard.queries.analysis.left_out_of_tests import runs_without_outcomes
from leaderboard.queries.failure_text import result_details
from leaderboard.queries.listings import OutcomeListing
from leaderboard.queries.lookups import find_run, find_task_on
from leaderboard.queries.results import task_score_of
from leaderboard.queries.single_tests import find_outcome, find_test, outcomes_of_run
from leaderboard.web import choices
from leaderboard.web.pages import public_page, requested_page

# The page of one outcome also lists the test's status in at most this many runs, and links to the rest.
_MAX_OTHER_RUNS = 30


@public_page
def result_page(request: HttpRequest, run_id: str, task_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    task = find_task_on(board, task_id)
    listing = OutcomeListing.from_query(request.GET)
    outcomes = outcomes_of_run(run, task)
    branches = outcomes.branches
    statuses_in_result = {test.status for test in outcomes.tests}
    details = result_details(run, task)
    page = requested_page(request, listing.apply(outcomes.tests))
    context = {
        "run": run,
        "board": board,
        "task": task,
        "result": task_score_of(run, task),
        "outcomes": outcomes,
        "details": details,
        "listing": listing,
        "page": page,
        "tests_with_failures": [(test, details.failure(test)) for test in page],
        "branches": branches,
        "branch_names": sorted(branch.name for branch in branches),
        "status_labels": {status: status.label for status in Status if status in statuses_in_result},
        "counted_or_ignored_labels": choices.COUNTED_OR_IGNORED_LABELS,
    }
    return render(request, "result.html", context)


@public_page
def outcome_page(request: HttpRequest, run_id: str, task_id: str) -> HttpResponse:
    """Shows how the test `?name=` ended in this run, with its failure text, and in the other runs."""
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    task = find_task_on(board, task_id)
    outcome = find_outcome(run, task, request.GET.get("name", ""))
    context = {
        "run": run,
        "board": board,
        "task": task,
        "outcome": outcome,
        "failure": result_details(run, task).failure(outcome),
        "test": find_test(task, board, outcome.name, known_to_exist=True, max_runs_listed=_MAX_OTHER_RUNS),
        "left_out": runs_without_outcomes(task, board, outcome.name),
    }
    return render(request, "test.html", context)

"""Serves the page of a run's result on a task, and the page of its outcome on one test."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.core.failures.names import Kind, module_of
from leaderboard.core.failures.search_words import search_words
from leaderboard.core.outcomes import Status
from leaderboard.queries.analysis.left_out_of_tests import runs_without_outcomes
from leaderboard.queries.failure_text import ResultDetails, result_details
from leaderboard.queries.failures.message_groups import group_id_of, with_message_groups
from leaderboard.queries.failures.result_failures import result_failures
from leaderboard.queries.listings import OutcomeListing
from leaderboard.queries.lookups import find_run, find_task_on
from leaderboard.queries.results import task_score_of
from leaderboard.queries.single_tests import TestOutcome, find_outcome, find_test, outcomes_of_run
from leaderboard.queries.solutions.outline import solution_outline
from leaderboard.web import choices
from leaderboard.web.pages import public_page, requested_page

# The page of one outcome also lists the test's status in at most this many runs, and links to the rest.
_MAX_OTHER_RUNS = 30
# The page of a result lists this many test modules, unless the reader asks for all of them.
_MAX_MODULES_AT_FIRST = 100


@public_page
def result_page(request: HttpRequest, run_id: str, task_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    task = find_task_on(board, task_id)
    listing = OutcomeListing.from_query(request.GET)
    outcomes = outcomes_of_run(run, task)
    branches = outcomes.branches
    statuses_in_result = {test.status for test in outcomes.tests}
    details = result_details(run, task)
    tests = with_message_groups(outcomes.tests, details)
    failures = result_failures(tests, details)
    shows_all_modules = request.GET.get("modules") == "all"
    page = requested_page(request, listing.apply(tests))
    context = {
        "run": run,
        "board": board,
        "task": task,
        "result": task_score_of(run, task),
        "is_disqualified": task.id in run.disqualification_reasons(),
        "solution": solution_outline(request.user, run, task),
        "outcomes": outcomes,
        "details": details,
        "listing": listing,
        "page": page,
        "test_and_failure_pairs": [(test, details.listed_failure(test)) for test in page],
        "failures": failures,
        "shown_modules": failures.modules if shows_all_modules else failures.modules[:_MAX_MODULES_AT_FIRST],
        "chosen_modules": request.GET.getlist("module") if listing.cleaned_data["module"] else [],
        "chosen_patterns": _chosen_patterns(listing, tests, details),
        "kind_labels": {kind: kind.label for kind in Kind},
        "branches": branches,
        "branch_names": sorted(branch.name for branch in branches),
        "status_labels": {status: status.label for status in Status if status in statuses_in_result},
        "counted_or_ignored_labels": choices.COUNTED_OR_IGNORED_LABELS,
    }
    return render(request, "result.html", context)


def _chosen_patterns(listing: OutcomeListing, tests: list[TestOutcome], details: ResultDetails) -> list[str]:
    """Returns a text for each group of failures that the reader has chosen with `?message_group=`.

    Tests with similar failure messages form a group. Its text is the pattern that those messages share.
    """
    chosen_ids = listing.cleaned_data["message_group"] or ()
    return sorted({details.message_pattern(test) for test in tests if test.message_group in chosen_ids})


@public_page
def outcome_page(request: HttpRequest, run_id: str, task_id: str) -> HttpResponse:
    """Shows how the test `?name=` ended in this run, with its failure text, and in the other runs."""
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    task = find_task_on(board, task_id)
    outcome = find_outcome(run, task, request.GET.get("name", ""))
    details = result_details(run, task)
    failure = details.failure(outcome)
    context = {
        "run": run,
        "board": board,
        "task": task,
        "outcome": outcome,
        "result": task_score_of(run, task),
        "solution": solution_outline(request.user, run, task),
        "details": details,
        "failure": failure,
        "module": module_of(outcome.name),
        "message_group": group_id_of(outcome, details),
        "search_words": search_words(
            outcome.name,
            headline=failure.headline if failure else "",
            message=failure.message if failure else "",
        ),
        "test": find_test(task, board, outcome.name, known_to_exist=True, max_runs_listed=_MAX_OTHER_RUNS),
        "left_out": runs_without_outcomes(task, board, outcome.name),
    }
    return render(request, "test.html", context)

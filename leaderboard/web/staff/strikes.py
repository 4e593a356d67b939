"""Serves the page on which staff strike tests, so that they count for no run, or undo such strikes."""

import hashlib
from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from leaderboard.actions.strikes import strike, unstrike
from leaderboard.core.display import plural
from leaderboard.core.patterns import pattern_matcher
from leaderboard.models import Strike
from leaderboard.queries.strike_forecasts import strike_effects
from leaderboard.queries.strikes import counted_tests_matching, struck_tests_matching
from leaderboard.web.pages import requested_page
from leaderboard.web.staff.access import staff_page_without_lock
from leaderboard.web.staff.forms import StrikeForm
from leaderboard.web.staff.repeats import answer_if_repeated, carry_out_once

_MAX_TESTS_SHOWN = 200


@staff_page_without_lock
def strikes_page(request: HttpRequest) -> HttpResponseBase:
    """Lists the tests that a pattern matches, and strikes them when the admin confirms that very list.

    Matching and previewing can take seconds, so only the strike itself takes the write lock.
    """
    form = StrikeForm(request.POST if request.method == "POST" else None, initial=request.GET.dict())
    strike_counts = Strike.objects.active().values("task").annotate(test_count=Count("id")).order_by("task")
    context: dict[str, Any] = {"form": form, "page": requested_page(request, strike_counts)}
    if not form.is_valid():
        return render(request, "staff/strikes.html", context)

    undo = form.cleaned_data["undo"]
    tests_by_task = _matching_tests(form.cleaned_data)
    # The confirm button sends the fingerprint back, which proves that the admin previewed these very tests.
    fingerprint = hashlib.sha256(repr((undo, tests_by_task)).encode()).hexdigest()
    if request.POST.get("confirm") == fingerprint:
        reason = form.cleaned_data["reason"]
        return carry_out_once(request, lambda: _strike_or_unstrike(request, tests_by_task, undo, reason))
    # If a confirmation is sent twice, the second one gets here: the first has struck the tests, so they no
    # longer match, and the fingerprint differs.
    repeated_answer = answer_if_repeated(request)
    if repeated_answer:
        return repeated_answer
    if not tests_by_task:
        form.add_error("pattern", f"No test that {'is struck' if undo else 'counts'} matches.")
        return render(request, "staff/strikes.html", context)

    tasks_and_tests = [(task_id, test) for task_id, tests in tests_by_task.items() for test in tests]
    context |= {
        "fingerprint": fingerprint,
        "changed_since_preview": "confirm" in request.POST,
        "undo": undo,
        "count": len(tasks_and_tests),
        "task_count": len(tests_by_task),
        "tests": tasks_and_tests if "list_all" in request.POST else tasks_and_tests[:_MAX_TESTS_SHOWN],
        "effects": strike_effects(tests_by_task, undo),
    }
    return render(request, "staff/strikes.html", context)


def _matching_tests(form_values: dict[str, Any]) -> dict[str, list[str]]:
    """Returns the names of the tests that match the form's pattern, by task id.

    Only tests that count towards scores are searched, or only struck tests if the form's `undo` is ticked.
    """
    pattern = form_values["pattern"]
    task_id = form_values["task"].id if form_values["task"] else None

    def is_exact_match(test: str) -> bool:
        return bool(test == pattern)

    matches = is_exact_match if form_values["exact"] else pattern_matcher(pattern)
    if form_values["undo"]:
        return struck_tests_matching(task_id, matches)
    return counted_tests_matching(task_id, matches)


def _strike_or_unstrike(
    request: HttpRequest, tests_by_task: dict[str, list[str]], undo: bool, reason: str
) -> HttpResponse:
    if undo:
        messages.success(request, f"Undid the strikes on {plural(unstrike(tests_by_task, reason), 'test')}.")
    else:
        messages.success(request, f"Struck {plural(strike(tests_by_task, reason), 'test')}.")
    return redirect("staff:strikes")

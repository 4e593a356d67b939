"""The pages that belong to a published run."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from leaderboard.queries.lookups import find_run
from leaderboard.web.pages import public_page
from leaderboard.web.staff.access import staff_page
from scoring.actions import planning
from scoring.actions.fetching import last_fetch, start_fetch
from scoring.queries.progress import list_evaluations, status_of
from scoring.queries.verification import verification_of
from scoring.web.forms import VerifyForm


@public_page
def verification(request: HttpRequest, run_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id)
    return render(
        request,
        "scoring/verification.html",
        {
            "run": run,
            "board": board,
            "found": verification_of(run.revision),
            "percent": settings.LEADERBOARD_VERIFY_PERCENT,
        },
    )


@staff_page
def verify(request: HttpRequest, run_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id)
    if request.POST.get("action") == "fetch":
        start_fetch(run)
        return redirect(request.path)
    form = VerifyForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect(planning.verify(run, request.user, **form.cleaned_data))
    statuses = list(map(status_of, list_evaluations().filter(revision__run=run)))
    context = {"run": run, "board": board, "form": form, "job": last_fetch(run), "statuses": statuses}
    return render(request, "scoring/verify.html", context)

"""Serves the pages that verify a run or a draft, and that report on its verification and its replays."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from leaderboard.queries.lookups import find_run, find_task_on
from leaderboard.web.pages import public_page
from leaderboard.web.staff.access import staff_page
from leaderboard.web.staff.form_tokens import is_fresh_post
from scoring.actions import starting
from scoring.actions.fetching import last_fetch_job, start_fetch
from scoring.queries.result_replays import result_replay
from scoring.queries.status import list_evaluations, status_of
from scoring.queries.verification import verification_of
from scoring.web.forms import VerifyForm


@public_page
def verification_report(request: HttpRequest, run_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    context = {
        "run": run,
        "board": board,
        # A verification may cover tasks that the board being viewed lacks. Those have no page to link to.
        "task_ids_on_board": set(board.tasks.values_list("id", flat=True)),
        "verification": verification_of(run.revision, with_replays=True),
        "tolerance_percent": settings.LEADERBOARD_VERIFY_PERCENT,
    }
    return render(request, "scoring/verification.html", context)


@public_page
def replay_page(request: HttpRequest, run_id: str, task_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    task = find_task_on(board, task_id)
    context = {
        "run": run,
        "board": board,
        "task": task,
        "shown_replay": result_replay(request.user, run, task),
    }
    return render(request, "scoring/replay_page.html", context)


@staff_page
def verify_run(request: HttpRequest, run_id: str) -> HttpResponse:
    """Shows and handles two forms: one starts a verification, and the other fetches the run's details."""
    run, board = find_run(request.user, run_id)
    is_fresh = is_fresh_post(request, {"revision": run.revision_id})
    asks_to_fetch = request.POST.get("action") == "fetch" and not run.draft
    if is_fresh and asks_to_fetch:
        start_fetch(run)
        return redirect(request.path)
    form = VerifyForm(request.POST if request.method == "POST" and not asks_to_fetch else None)
    if is_fresh and form.is_valid():
        evaluation = starting.verify_run(
            run,
            user=request.user,
            sample=form.cleaned_data["sample"],
            seed=form.cleaned_data["seed"],
            network=form.cleaned_data["network"],
            replay=not form.cleaned_data["no_replay"],
        )
        return redirect(evaluation)
    revisions = [run.revision] if run.draft else run.revisions.all()
    earlier_verifications = list_evaluations().filter(revision__in=revisions)
    context = {
        "run": run,
        "board": board,
        "form": form,
        "fetch_job": None if run.draft else last_fetch_job(run),
        "statuses": [status_of(evaluation) for evaluation in earlier_verifications],
    }
    return render(request, "scoring/verify.html", context)

"""The staff's pages that start, follow and manage evaluations."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.import_options import ImportOptions
from leaderboard.models import Worker
from leaderboard.web.pages import requested_page
from leaderboard.web.staff.access import staff_page
from scoring.actions import evaluations, starting
from scoring.actions.connection import engine_problem
from scoring.models import TaskEvaluation, TaskState
from scoring.queries.status import EvaluationStatus, find_status, list_evaluations, status_of
from scoring.web.forms import EvaluateForm


@staff_page
def evaluation_list(request: HttpRequest) -> HttpResponse:
    """Lists the evaluations, under a form that starts a new one."""
    form = EvaluateForm(request.POST, request.FILES) if request.method == "POST" else EvaluateForm()
    if form.is_valid():
        evaluation = starting.evaluate_file(
            form.cleaned_data["file"],
            user=request.user,
            options=ImportOptions.from_values(form.cleaned_data),
            network=form.cleaned_data["network"],
        )
        return redirect(evaluation)
    page = requested_page(request, list_evaluations())
    context = {
        "form": form,
        "page": page,
        "statuses": [status_of(evaluation) for evaluation in page],
        "engine_problem": _engine_problem_of_workers(),
    }
    return render(request, "scoring/evaluations.html", context)


def _engine_problem_of_workers() -> str | None:
    """Returns why no worker has a Docker engine, or None if one has.

    Workers may be on other hosts, so this machine's engine is asked only if no live worker has reported.
    """
    reporting_workers = Worker.objects.exclude(engine_answers=None)
    live_workers = [worker for worker in reporting_workers if worker.is_alive]
    if not live_workers:
        return engine_problem()
    if any(worker.engine_answers for worker in live_workers):
        return None
    return live_workers[0].engine


@staff_page
def evaluation_detail(request: HttpRequest, evaluation_id: int) -> HttpResponse:
    """Shows one evaluation, and handles the buttons on its page."""
    if request.method != "POST":
        return render(request, "scoring/evaluation.html", _detail_context(request, evaluation_id))
    task_id = request.POST.get("target", "")
    match request.POST.get("action"):
        case "cancel":
            evaluations.cancel(evaluation_id)
        case "retry":
            evaluations.retry(evaluation_id, task_id)
        case "accept":
            evaluations.review(evaluation_id, task_id, accept=True)
        case "reject":
            evaluations.review(evaluation_id, task_id, accept=False, reason=request.POST.get("reason", ""))
        case "override":
            evaluations.make_draft_anyway(evaluation_id)
        case "delete":
            evaluations.delete(evaluation_id)
            return redirect("scoring:evaluations")
        case _:
            raise LeaderboardError("There is no such action.")
    return redirect(request.get_full_path())


@staff_page
def live_fragment(request: HttpRequest, evaluation_id: int) -> HttpResponse:
    """Returns the part of an evaluation's page that the page's script keeps reloading."""
    return render(request, "scoring/live.html", _detail_context(request, evaluation_id))


def _detail_context(request: HttpRequest, evaluation_id: int) -> dict[str, Any]:
    status = find_status(evaluation_id)
    return {
        "status": status,
        "evaluation": status.evaluation,
        "selected_task": _select_task(status, requested_task_id=request.GET.get("task")),
    }


def _select_task(status: EvaluationStatus, requested_task_id: str | None) -> TaskEvaluation | None:
    """Returns the task whose log is shown: the requested one, or else a running or undecided one first."""
    requested_tasks = [task for task in status.tasks if task.task_id == requested_task_id]
    running_tasks = [task for task in status.tasks if task.state is TaskState.RUNNING]
    candidates = requested_tasks or running_tasks or status.tasks_without_verdict or status.tasks
    return candidates[0] if candidates else None

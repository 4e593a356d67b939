"""Serves the staff pages that start, follow and manage evaluations.

A "subject" is a set of named values that a page showed. A posted form is stale, and is refused, if its
subject has changed since.
"""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.import_options import ImportOptions
from leaderboard.models import Worker
from leaderboard.web.pages import requested_page
from leaderboard.web.staff.access import staff_page, staff_page_without_lock
from leaderboard.web.staff.form_tokens import Subject, is_fresh_post, record_subject
from leaderboard.web.staff.repeats import store_file_and_carry_out_once
from scoring.actions import evaluations, starting
from scoring.actions.connection import engine_problem
from scoring.models import TaskEvaluation, TaskState
from scoring.queries.advice import advice_on_tasks, reason_for_waiting
from scoring.queries.status import (
    EvaluationStatus,
    find_status,
    list_evaluations,
    matches_claim_by_task_id,
    status_of,
)
from scoring.web.forms import EvaluateForm


@staff_page_without_lock
def evaluation_list(request: HttpRequest) -> HttpResponseBase:
    """Lists the evaluations, under a form that starts a new one."""
    form = EvaluateForm(request.POST, request.FILES) if request.method == "POST" else EvaluateForm()

    def start_evaluation(name: str, stored_as: str) -> HttpResponse:
        evaluation = starting.evaluate_stored(
            name,
            stored_as,
            user=request.user,
            options=ImportOptions.from_values(form.cleaned_data),
            network=form.cleaned_data["network"],
            replay=not form.cleaned_data["no_replay"],
        )
        return redirect(evaluation)

    if form.is_valid():
        return store_file_and_carry_out_once(request, form.cleaned_data["file"], start_evaluation)
    # Workers report whether their Docker engine answers. `engine_reports` is the set of the live workers'
    # reports, so it is {False} if none of them reaches an engine, and empty if none has reported.
    reporting_workers = Worker.objects.exclude(engine_answers=None)
    engine_reports = {worker.engine_answers for worker in reporting_workers if worker.is_alive}
    page = requested_page(request, list_evaluations())
    context = {
        "form": form,
        "page": page,
        "statuses": [status_of(evaluation) for evaluation in page],
        "workers_lack_engine": engine_reports == {False},
        # Workers may be on other hosts, so this machine's engine is asked only if none has reported.
        "this_machine_lacks_engine": not engine_reports and engine_problem() is not None,
    }
    return render(request, "scoring/evaluations.html", context)


@staff_page
def evaluation_detail(request: HttpRequest, evaluation_id: int) -> HttpResponse:
    """Shows one evaluation, and handles the buttons on its page."""
    action = request.POST.get("action", "")
    task_id = request.POST.get("target", "")
    context = _detail_context(request, evaluation_id)
    # A running evaluation changes all the time, so a button is stale only if what it acts on has changed.
    if not is_fresh_post(request, _subject_of_action(context, action, task_id)):
        asks_to_delete = action == "delete" or request.GET.get("confirm") == "delete"
        return render(
            request, "scoring/delete.html" if asks_to_delete else "scoring/evaluation.html", context
        )
    match action:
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
    """Returns the context of an evaluation's page, and records what its forms act on, to spot stale ones."""
    status = find_status(evaluation_id)
    task = _select_task(status, requested_task_id=request.POST.get("target") or request.GET.get("task"))
    record_subject(request, {**_verdicts_subject(status), **_task_subject(task)})
    # In a verification, this says for each task whether the score found here matches the run's claim.
    matches_claim_by_task = matches_claim_by_task_id(status)
    return {
        "status": status,
        "evaluation": status.evaluation,
        "selected_task": task,
        "wait": reason_for_waiting(status),
        "advice": advice_on_tasks(status),
        "matched_ids": {task_id for task_id, matches in matches_claim_by_task.items() if matches},
        "mismatched_ids": {task_id for task_id, matches in matches_claim_by_task.items() if not matches},
    }


def _subject_of_action(context: dict[str, Any], action: str, task_id: str) -> Subject:
    """Returns the state that the button acts on, which must be as it was when the page was shown."""
    if task_id:
        return _task_subject(context["selected_task"])
    if action in ("override", "delete"):
        return _verdicts_subject(context["status"])
    return {}


def _verdicts_subject(status: EvaluationStatus) -> Subject:
    return {"verdicts": [(task.task_id, task.eval_blob, task.review) for task in status.tasks]}


def _task_subject(task: TaskEvaluation | None) -> Subject:
    return {"task": (task.task_id, task.eval_blob, task.audit, task.review) if task else None}


def _select_task(status: EvaluationStatus, requested_task_id: str | None) -> TaskEvaluation | None:
    """Returns the task whose log is shown.

    In order of preference, it is the requested task, a running one, one without a verdict, or the first one.
    """
    requested_tasks = [task for task in status.tasks if task.task_id == requested_task_id]
    running_tasks = [task for task in status.tasks if task.state is TaskState.RUNNING]
    candidates = requested_tasks or running_tasks or status.tasks_without_verdict or status.tasks
    return candidates[0] if candidates else None

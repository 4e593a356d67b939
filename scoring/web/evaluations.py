import zipfile
from tempfile import TemporaryFile
from typing import Any

from django.conf import settings
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.import_options import ImportOptions
from leaderboard.models import Worker
from leaderboard.web.pages import paged
from leaderboard.web.staff.access import staff_page
from scoring.actions import evaluations, planning
from scoring.actions.connection import engine_problem
from scoring.models import SETTLED, State, TaskEvaluation
from scoring.queries.files import eval_chunks, eval_files
from scoring.queries.progress import find_status, find_task, list_evaluations, status_of
from scoring.web.forms import StartForm


@staff_page
def start(request: HttpRequest) -> HttpResponse:
    form = StartForm(request.POST, request.FILES) if request.method == "POST" else StartForm()
    if form.is_valid():
        given = form.cleaned_data
        return redirect(
            planning.evaluate_file(given["file"], request.user, ImportOptions.of(given), given["network"])
        )
    page = paged(request, list_evaluations())
    context = {
        "form": form,
        "page": page,
        "statuses": list(map(status_of, page)),
        "no_engine": _engine_problem(),
    }
    return render(request, "scoring/evaluations.html", context)


@staff_page
def evaluation(request: HttpRequest, key: int) -> HttpResponse:
    if request.method != "POST":
        return render(request, "scoring/evaluation.html", _context(request, key))
    task = request.POST.get("target", "")
    match request.POST.get("action"):
        case "cancel":
            evaluations.cancel(key)
        case "retry":
            evaluations.retry(key, task)
        case "accept" | "reject" as action:
            evaluations.review(key, task, action == "accept", request.POST.get("reason", ""))
        case "override":
            evaluations.override(key)
        case "delete":
            evaluations.delete(key)
            return redirect("scoring:evaluations")
        case _:
            raise LeaderboardError("There is no such action.")
    return redirect(request.get_full_path())


@staff_page
def live(request: HttpRequest, key: int) -> HttpResponse:
    """The part of the page that its script keeps fresh."""
    return render(request, "scoring/live.html", _context(request, key))


def _context(request: HttpRequest, key: int) -> dict[str, Any]:
    status = find_status(key)

    def urgency(task: TaskEvaluation) -> tuple[bool, bool, bool]:
        return (
            task.task_id != request.GET.get("task"),
            task.state is not State.RUNNING,
            task.state in SETTLED,
        )

    shown = min(status.tasks, key=urgency, default=None)
    return {"status": status, "evaluation": status.evaluation, "shown": shown}


@staff_page
def eval_file(request: HttpRequest, key: int, task_id: str) -> HttpResponseBase:
    return eval_download(find_task(key, task_id))


def eval_download(task: TaskEvaluation) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{task.task_id}.eval.json")}
    return StreamingHttpResponse(eval_chunks(task), "application/json", headers=headers)


@staff_page
def results(request: HttpRequest, key: int) -> HttpResponseBase:
    files = eval_files(find_status(key))
    # The response closes it.
    output = TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)  # noqa: SIM115
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, chunks in files:
            with archive.open(f"evaluation-{key}/{name}", "w") as member:
                member.writelines(chunks)
    output.seek(0)
    return FileResponse(output, as_attachment=True, filename=f"evaluation-{key}.zip")


def _engine_problem() -> str | None:
    """The workers' engines are what counts, and they may be on other hosts."""
    reports = [worker for worker in Worker.objects.exclude(engine_answers=None) if worker.is_alive]
    if not reports:
        return engine_problem()
    return None if any(worker.engine_answers for worker in reports) else reports[0].engine

"""Serves the staff pages about a published run: its corrections, and its revisions' files."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header

from leaderboard.actions import runs
from leaderboard.actions.run_ids import change_run_id
from leaderboard.actions.solutions import close_solutions, open_solutions
from leaderboard.core.errors import HOW_TO_REPAIR, LeaderboardError, LostFileError
from leaderboard.models import Revision, Run, blobs
from leaderboard.queries.lookups import NotFoundError, find_published_run
from leaderboard.queries.revisions import revision_summaries
from leaderboard.web.pages import requested_page
from leaderboard.web.staff.access import staff_page
from leaderboard.web.staff.form_tokens import is_fresh_post


@staff_page
def corrections_page(request: HttpRequest, run_id: str) -> HttpResponse:
    run, board = find_published_run(request.user, run_id)
    # A posted form is refused if any of these values has changed since its page was shown.
    subject = {
        "run": (run.id, run.revision_id, run.board_id, run.configuration_id, run.withdrawn),
        "solutions": run.revision.solutions_public,
        "disqualifications": list(run.disqualifications.order_by("task").values_list("task", "reason")),
    }
    if is_fresh_post(request, subject):
        try:
            success_message = _make_correction(
                run,
                action=request.POST.get("action", ""),
                target=request.POST.get("target", ""),
                reason=request.POST.get("reason", ""),
                accepted_warning=request.POST.get("accepted_warning", ""),
            )
        except LeaderboardError as error:
            # The page is rendered again below, because a redirect would lose what was typed.
            for problem in error.problems:
                messages.error(request, problem.page_text)
        else:
            messages.success(request, success_message)
            return redirect(request.path)
    context = {
        "run": run,
        "board": board,
        "tasks": run.revision.results.exclude(score=None).order_by("task").values_list("task", flat=True),
        "disqualifications": run.disqualifications.order_by("task"),
        "solution_count": run.revision.results.exclude(solution_blob="").count(),
        "revision_summaries": revision_summaries(run),
    }
    return render(request, "staff/run.html", context)


def _make_correction(run: Run, action: str, target: str, reason: str, accepted_warning: str) -> str:
    """Makes the correction that `action` names, and returns a message for the admin.

    `target` is a task's id for "disqualify" and "requalify", a revision's id for "go-back", and the run's
    new id for "change-id".

    "go-back" makes another of the run's revisions the published one. If that revision has only totals, the
    run's disqualifications cannot be applied to it, and the admin is warned of this. The change is then made
    only if `accepted_warning` is the warning's text, which shows that the admin has seen it.
    """
    match action:
        case "withdraw":
            runs.withdraw(run, reason)
            return "The run is withdrawn."
        case "reinstate":
            runs.reinstate(run, reason)
            return "The run is back on its board."
        case "disqualify":
            runs.disqualify(run, target, reason)
            return f"The run now scores 0 on {target}."
        case "requalify":
            runs.requalify(run, target, reason)
            return f"The run has its score on {target} again."
        case "open-solutions":
            open_solutions(run, reason)
            return "The run's solutions are open to the public."
        case "close-solutions":
            close_solutions(run, reason)
            return "Only staff can read the run's solutions now."
        case "change-id":
            renamed_run = change_run_id(run, target, reason)
            return f"The run's id is now {renamed_run.id}. Its old address leads there."
        case "go-back":
            revision_by_id = {str(revision.pk): revision for revision in run.revisions.all()}
            if target in revision_by_id:
                runs.go_back_to(revision_by_id[target], reason, accepted_warning)
                return "That revision is now the published one."
    raise LeaderboardError("There is no such correction.")


@staff_page
def revision_files(request: HttpRequest, revision_id: int) -> HttpResponseBase:
    """Lists a revision's files, or with `?name=` sends one of them."""
    revision = get_object_or_404(Revision, pk=revision_id)
    try:
        blob_by_name = blobs.files_in(revision.files_blob)
    except LostFileError as error:
        raise NotFoundError(
            f"This revision's list of files is {error.fault} in storage. {HOW_TO_REPAIR}"
        ) from None
    file_name = request.GET.get("name")
    if file_name is None:
        page = requested_page(request, list(blob_by_name.items()))
        return render(request, "staff/files.html", {"revision": revision, "page": page})
    blob = blob_by_name.get(file_name)
    if blob is None:
        raise NotFoundError("This revision has no such file.")
    try:
        # The file is checked first, because an error cannot be shown once the download has begun.
        blobs.check(blob.digest)
    except LostFileError as error:
        raise NotFoundError(f"This file is {error.fault} in storage. {HOW_TO_REPAIR}") from None
    # The file is always sent as a download, so that uploaded HTML cannot run scripts as this site.
    disposition = content_disposition_header(as_attachment=True, filename=file_name.rpartition("/")[2])
    return StreamingHttpResponse(
        blobs.chunks(blob.digest), "application/octet-stream", headers={"Content-Disposition": disposition}
    )

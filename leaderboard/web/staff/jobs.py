"""Serves the staff pages about background work: the registry's sync, a job's progress, and the workers."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render

from leaderboard.core.names import without_credentials
from leaderboard.importing.registry import SYNC_JOB, start_sync
from leaderboard.models import Job
from leaderboard.queries.site_status import site_status
from leaderboard.web.staff.access import staff_page


@staff_page
def sync_page(request: HttpRequest) -> HttpResponse:
    """Shows the latest sync, and starts a new one."""
    if request.method == "POST":
        start_sync()
        return redirect("staff:sync")
    context = {
        "job": Job.objects.filter(kind=SYNC_JOB).first(),
        "source": without_credentials(settings.LEADERBOARD_REGISTRY),
    }
    return render(request, "staff/sync.html", context)


@staff_page
def job_progress(request: HttpRequest, job_id: int) -> HttpResponse:
    """Returns a job's progress as JSON, which the pages' script polls to move a progress bar."""
    job = get_object_or_404(Job, pk=job_id)
    return JsonResponse(
        {"finished": job.is_finished, "text": job.progress, "done": job.done, "total": job.total}
    )


@staff_page
def status_page(request: HttpRequest) -> HttpResponse:
    return render(request, "staff/status.html", {"status": site_status()})

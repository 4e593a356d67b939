"""Serves the staff pages about background work: the registry's sync, a job's progress, and the workers."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from leaderboard.importing.sync_schedule import start_sync, sync_status
from leaderboard.models import Job, Upload
from leaderboard.queries.site_status import site_status
from leaderboard.web.staff.access import staff_or_submitter_page, staff_page

_FAILED_JOBS_PER_PAGE = 10


@staff_page
def sync_page(request: HttpRequest) -> HttpResponse:
    """Shows the latest sync, and starts a new one."""
    if request.method == "POST":
        start_sync()
        return redirect(request.get_full_path())
    sync = sync_status()
    context = {"sync": sync, "job": sync.job, "back_url": _return_url(request)}
    return render(request, "staff/sync.html", context)


def _return_url(request: HttpRequest) -> str:
    """Returns the page of this site on which the admin asked for the sync, or else the ranking."""
    path = request.GET.get("next", "")
    return path if url_has_allowed_host_and_scheme(path, allowed_hosts=None) else reverse("home")


@staff_or_submitter_page
def job_progress(request: HttpRequest, job_id: int) -> HttpResponse:
    """Returns a job's progress as JSON, which the pages' script polls to move a progress bar."""
    jobs = Job.objects.all()
    if not request.user.is_staff:
        jobs = jobs.filter(upload__in=Upload.objects.visible_to(request.user))
    job = get_object_or_404(jobs, pk=job_id)
    return JsonResponse(
        {"finished": job.is_finished, "text": job.progress, "done": job.done, "total": job.total}
    )


@staff_page
def status_page(request: HttpRequest) -> HttpResponse:
    status = site_status()
    failures = Paginator(status.failures, _FAILED_JOBS_PER_PAGE).get_page(request.GET.get("page"))
    return render(
        request, "staff/status.html", {"status": status, "failures": failures, "sync": sync_status()}
    )

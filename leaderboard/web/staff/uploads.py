from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import uploads
from leaderboard.importing.placement import Change
from leaderboard.importing.previews import Preview
from leaderboard.models import Upload, UploadPart
from leaderboard.models.boards import OFFICIAL
from leaderboard.queries.lookups import find_upload
from leaderboard.web.pages import paged
from leaderboard.web.staff.access import staff_page
from leaderboard.web.staff.forms import FileForm, HeadlineForm, PublishForm


@staff_page
def start(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        if not (form := FileForm(request.POST, request.FILES)).is_valid():
            raise LeaderboardError(*map(str, form.errors["file"]))
        return redirect(uploads.receive(form.cleaned_data["file"], request.user, ImportOptions()))
    context = {
        "page": paged(request, Upload.objects.with_state()),
        "limits": settings.LEADERBOARD_LIMITS,
    }
    return render(request, "staff/uploads.html", context)


@staff_page
def headline(request: HttpRequest) -> HttpResponse:
    form = HeadlineForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect(uploads.type_in(form.submission(), request.user))
    return render(request, "staff/headline.html", {"form": form})


@staff_page
def upload(request: HttpRequest, upload_id: int) -> HttpResponse:
    upload, action = find_upload(upload_id), request.POST.get("action")
    if action == "discard":
        uploads.discard(upload)
        messages.success(request, f"Discarded {upload.name}.")
        return redirect("staff:uploads")
    if action == "retry":
        uploads.retry(upload)
    elif action == "publish-all":
        uploads.publish_parts(upload)
    elif (part := _chosen_part(request, upload)) and part.draft:
        preview = uploads.preview_of(part)
        form = _form(request, part, preview)
        if not form.is_valid():
            return _show(request, upload, part, preview=preview, form=form)
        uploads.set_options(part, form.chosen())
        if action == "publish" and not uploads.preview_of(part).blockers:
            uploads.publish_parts(upload, only=part)
    elif request.method != "POST":
        return _show(request, upload, part)
    return redirect(request.get_full_path())


def _chosen_part(request: HttpRequest, upload: Upload) -> UploadPart | None:
    parts = sorted(
        upload.parts.all(), key=lambda part: (str(part.pk) != request.GET.get("part"), part.published)
    )
    return parts[0] if parts else None


def _form(request: HttpRequest, part: UploadPart, preview: Preview) -> PublishForm:
    assert part.draft is not None
    options = uploads.options_of(part)
    board = preview.report.placement.board.slug if preview.report else options.board or OFFICIAL
    return PublishForm(
        request.POST if request.method == "POST" else None, options, part.draft.manifest, board
    )


def _show(request: HttpRequest, upload: Upload, part: UploadPart | None, **more: Any) -> HttpResponse:
    report = preview.report if (preview := more.get("preview")) else None
    context = {
        "upload": upload,
        "job": upload.job,
        "part": part,
        "parts": upload.parts.select_related("draft"),
        "report": report,
        "needs_replace": report and report.placement.change in (Change.REPLACE, Change.GO_BACK),
        "has_configuration": report and report.placement.keeps_configuration,
    }
    return render(request, "staff/upload.html", context | more)

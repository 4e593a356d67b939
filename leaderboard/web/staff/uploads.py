"""Serves the pages on which staff upload results, preview them and publish them."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import uploads
from leaderboard.importing.previews import differences_from_published, replacement_by
from leaderboard.models import Upload, UploadPart
from leaderboard.models.boards import OFFICIAL
from leaderboard.models.snapshot import snapshot
from leaderboard.queries.lookups import find_upload
from leaderboard.web.pages import requested_page
from leaderboard.web.staff.access import staff_page
from leaderboard.web.staff.forms import FileForm, HeadlineForm, PublishForm


@staff_page
def upload_list(request: HttpRequest) -> HttpResponse:
    """Lists the uploads, and takes a new file."""
    if request.method == "POST":
        form = FileForm(request.POST, request.FILES)
        if not form.is_valid():
            raise LeaderboardError(*map(str, form.errors["file"]), field="file")
        return redirect(uploads.receive(form.cleaned_data["file"], request.user, ImportOptions()))
    context = {
        "page": requested_page(request, Upload.objects.with_state()),
        "limits": settings.LEADERBOARD_LIMITS,
    }
    return render(request, "staff/uploads.html", context)


@staff_page
def type_headline(request: HttpRequest) -> HttpResponse:
    """Shows the form in which staff type a headline run's figures, and makes an upload of them."""
    form = HeadlineForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect(uploads.create_typed_upload(form.submission(), request.user))
    return render(request, "staff/headline.html", {"form": form})


@staff_page
def upload_page(request: HttpRequest, upload_id: int) -> HttpResponse:
    """Shows one upload with its preview, and handles that page's buttons."""
    if request.method != "POST":
        return _render_upload(request, upload_id)
    upload = find_upload(upload_id)
    action = request.POST.get("action")
    if action == "discard":
        uploads.discard(upload)
        messages.success(request, f"Discarded {upload.name}.")
        return redirect("staff:uploads")
    part = _shown_part(request, upload)
    if action == "retry":
        uploads.retry(upload)
    elif action == "publish-all":
        uploads.publish_parts(upload)
    elif part and part.draft:
        form = PublishForm(request.POST, options=part.import_options, manifest=part.draft.manifest)
        if not form.is_valid():
            return _render_upload(request, upload_id, invalid_form=form)
        part.import_options = form.edited_options()
        uploads.save_options([part])
        if action == "publish":
            uploads.publish_unless_blocked(upload, only=part)
    return redirect(request.get_full_path())


def _shown_part(request: HttpRequest, upload: Upload) -> UploadPart | None:
    """Returns the part that `?part=` names, or else the first one that is not published yet."""
    parts = list(upload.parts.all())
    requested_parts = [part for part in parts if str(part.pk) == request.GET.get("part")]
    unpublished_parts = [part for part in parts if not part.published]
    candidates = requested_parts or unpublished_parts or parts
    return candidates[0] if candidates else None


@snapshot()
def _render_upload(
    request: HttpRequest, upload_id: int, invalid_form: PublishForm | None = None
) -> HttpResponse:
    upload = find_upload(upload_id)
    part = _shown_part(request, upload)
    context: dict[str, object] = {
        "upload": upload,
        "job": upload.job,
        "part": part,
        "parts": upload.parts.select_related("draft"),
    }
    if part and part.draft:
        [preview] = uploads.preview_parts([part])
        plan = preview.plan
        options = part.import_options
        board_slug = plan.placement.board.slug if plan else options.board or OFFICIAL
        context["preview"] = preview
        context["form"] = invalid_form or PublishForm(
            None, options=options, manifest=part.draft.manifest, board_slug=board_slug
        )
        if plan:
            context["plan"] = plan
            context["not_attempted"] = [task_id for task_id, score in plan.scores.items() if score is None]
            context["published_differences"] = differences_from_published(plan)
            context["replacement"] = replacement_by(plan)
    return render(request, "staff/upload.html", context)

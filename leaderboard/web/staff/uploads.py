"""Serves the pages on which results are uploaded, and on which staff preview and publish them.

An upload has one "part" for each run in its file. The upload's page shows one part at a time.
"""

from typing import Any, NamedTuple

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.problems import Problem
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import uploads
from leaderboard.importing.placement import Placement
from leaderboard.importing.previews import differing_figures_published_elsewhere, replacement_by
from leaderboard.importing.team_drafts import check_admin_may_edit
from leaderboard.models import Upload, UploadPart
from leaderboard.models.boards import OFFICIAL
from leaderboard.models.consistent_reads import consistent_read
from leaderboard.queries.lookups import find_upload
from leaderboard.queries.review.candidates import find_review_candidate
from leaderboard.teams import publication, receiving
from leaderboard.web.pages import requested_page
from leaderboard.web.quota_checks import refusing_uploads_past_quota
from leaderboard.web.staff import team_uploads
from leaderboard.web.staff.access import (
    leaving_redirects_to_script,
    staff_or_submitter_page,
    staff_or_submitter_page_without_lock,
    staff_page,
)
from leaderboard.web.staff.form_tokens import changed_since_shown, is_fresh_post, record_subject
from leaderboard.web.staff.forms import FileForm, HeadlineForm, PublishForm
from leaderboard.web.staff.publishing import (
    publish_as_shown,
    subject_of_options,
    subject_of_part,
    subject_of_warnings,
    untick_replace_unless_shown,
)
from leaderboard.web.staff.repeats import RefusalRedirect, store_file_and_carry_out_once
from leaderboard.web.staff.requests import publication_request_context, subject_of_requests
from leaderboard.web.staff.review import findings_context
from leaderboard.web.turns import take_turn


class _UnpublishedRun(NamedTuple):
    """One row of the table that says what the button "Publish all its runs" would do."""

    part: UploadPart
    # This is the run id, configuration and board that the part would get, or None if they cannot be found.
    placement: Placement | None
    warnings: list[Problem]


@refusing_uploads_past_quota
@leaving_redirects_to_script
@staff_or_submitter_page_without_lock
def upload_list(request: HttpRequest) -> HttpResponseBase:
    """Lists the uploads, and takes a new file."""

    def receive(file_name: str, stored_as: str) -> HttpResponse:
        return redirect(receiving.receive_stored(file_name, stored_as, request.user, ImportOptions()))

    if request.method == "POST":
        form = FileForm(request.POST, request.FILES)
        if not form.is_valid():
            raise LeaderboardError(*map(str, form.errors["file"]), field="file")
        return store_file_and_carry_out_once(request, form.cleaned_data["file"], receive)
    visible_uploads = Upload.objects.visible_to(request.user).with_state().prefetch_related("parts__draft")
    context = {
        "page": requested_page(request, visible_uploads),
        "limits": settings.LEADERBOARD_LIMITS,
    }
    return render(request, "staff/uploads.html", context)


@staff_page
def headline_form_page(request: HttpRequest) -> HttpResponse:
    """Shows the form in which staff type a headline run's figures, and makes an upload of them."""
    form = HeadlineForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect(uploads.create_headline_upload(form.submission(), request.user))
    return render(request, "staff/headline.html", {"form": form})


@staff_or_submitter_page
def upload_page(request: HttpRequest, upload_id: int) -> HttpResponse:
    """Shows one upload with its preview, and handles that page's buttons."""
    action = request.POST.get("action")
    if action == "discard" or request.GET.get("confirm") == "discard":
        return _confirm_and_discard(request, find_upload(request.user, upload_id))
    if not request.user.is_staff:
        return _team_page(request, upload_id)
    if request.method != "POST":
        return _render_upload(request, upload_id)
    if action == "retry":
        uploads.retry(find_upload(request.user, upload_id))
        return redirect(request.path)
    return _edit_and_publish(request, upload_id)


def _team_page(request: HttpRequest, upload_id: int) -> HttpResponse:
    """Serves the upload's page to a member of the team that uploaded it, and handles their form."""
    form = None
    if request.method == "POST":
        part = _shown_part(request, find_upload(request.user, upload_id))
        if part is None:
            raise LeaderboardError("This upload has no draft.")
        outcome = team_uploads.handle_form(request, part)
        if isinstance(outcome, HttpResponse):
            return outcome
        form = outcome
    else:
        take_turn(request)
    with consistent_read():
        upload = find_upload(request.user, upload_id)
        return team_uploads.render_page(request, _upload_context(request, upload), form)


def _upload_context(request: HttpRequest, upload: Upload) -> dict[str, Any]:
    return {
        "upload": upload,
        "job": upload.job,
        "part": _shown_part(request, upload),
        "parts": upload.parts.select_related("draft"),
    }


def _confirm_and_discard(request: HttpRequest, upload: Upload) -> HttpResponse:
    published_part_ids = [part.pk for part in upload.parts.all() if part.published]
    is_fresh = is_fresh_post(request, {"published-parts": published_part_ids})
    if is_fresh and request.POST.get("action") == "discard":
        publication.discard(request.user, upload)
        messages.success(request, f"Discarded {upload.name}.")
        return redirect("staff:uploads")
    context = {
        "upload": upload,
        "published_count": len(published_part_ids),
        "draft_count": len(upload.parts.all()) - len(published_part_ids),
    }
    return render(request, "staff/discard.html", context)


@write_transaction()
def _edit_and_publish(request: HttpRequest, upload_id: int) -> HttpResponse:
    """Saves the edits in the shown part's form, and then publishes that part or all parts, if asked to."""
    upload = find_upload(request.user, upload_id)
    part = _shown_part(request, upload)
    action = request.POST.get("action")
    page_address = request.get_full_path()
    # The form is refused if the team has taken back or changed its request since the page was shown.
    if not is_fresh_post(request, subject_of_requests(upload)):
        return RefusalRedirect(page_address)
    if part and action == "return":
        publication.return_to_team(request.user, part.pk, request.POST.get("reason", ""))
        messages.success(request, f"Returned to {upload.team}.")
        return redirect(page_address)
    # The button "Publish all its runs" also posts the shown part's PublishForm. But a part that is already
    # published has no form, and so no edits to save. The form's field `id` tells whether it was posted.
    has_edits = action != "publish-all" or "id" in request.POST
    if part and has_edits:
        if part.draft is None:
            messages.warning(request, "This run is already published, so nothing was done.")
            return RefusalRedirect(page_address)
        check_admin_may_edit(part)
        form = PublishForm(request.POST, options=part.import_options, manifest=part.draft.manifest)
        if not form.is_valid():
            return _render_upload(request, upload_id, invalid_form=form)
        part.import_options = form.edited_options()
        uploads.save_options([part])

    if action == "publish-all":
        parts_to_publish = uploads.unpublished_parts(upload)
    elif part and action == "publish":
        parts_to_publish = [part]
    else:
        if part and part.import_options.replace:
            untick_replace_unless_shown(request, part, uploads.place_parts([part])[part])
        return redirect(page_address)

    if not parts_to_publish:
        messages.warning(request, "All of these runs are already published, so nothing was done.")
    elif publish_as_shown(request, parts_to_publish, edited_part=part if has_edits else None):
        return redirect(page_address)
    return RefusalRedirect(page_address)


def _shown_part(request: HttpRequest, upload: Upload) -> UploadPart | None:
    """Returns the part that `?part=` names, or else the first one that is not published yet."""
    parts = list(upload.parts.all())
    requested_parts = [part for part in parts if str(part.pk) == request.GET.get("part")]
    unpublished_parts = [part for part in parts if not part.published]
    candidates = requested_parts or unpublished_parts or parts
    return candidates[0] if candidates else None


@consistent_read()
def _render_upload(
    request: HttpRequest, upload_id: int, invalid_form: PublishForm | None = None
) -> HttpResponse:
    """Renders an upload's page for staff.

    Each `record_subject` notes values that the page shows, so that its form is refused if they change.
    """
    upload = find_upload(request.user, upload_id)
    context = _upload_context(request, upload)
    part = context["part"]
    record_subject(request, subject_of_requests(upload))
    unpublished_parts = [upload_part for upload_part in upload.parts.all() if not upload_part.published]
    previews = dict(zip(unpublished_parts, uploads.preview_parts(unpublished_parts), strict=True))
    if len(upload.parts.all()) > 1 and unpublished_parts:
        placements = uploads.place_parts(unpublished_parts)
        context["unpublished_runs"] = [
            _UnpublishedRun(part=listed_part, placement=placement, warnings=previews[listed_part].warnings)
            for listed_part, placement in placements.items()
        ]
        for listed_part, placement in placements.items():
            record_subject(request, subject_of_options(listed_part))
            if placement:
                record_subject(request, subject_of_part(listed_part, placement))
    if part and part.draft:
        preview = previews[part]
        plan = preview.plan
        options = part.import_options
        board_slug = plan.placement.board.slug if plan else options.board or OFFICIAL
        record_subject(request, subject_of_warnings(preview.warnings))
        context["preview"] = preview
        if upload.team:
            context |= publication_request_context(part)
        if part.draft.has_task_scores:
            context |= findings_context(request, find_review_candidate(part.draft.pk))
        context["form"] = invalid_form or PublishForm(
            None, options=options, manifest=part.draft.manifest, board_slug=board_slug
        )
        if plan:
            subject = subject_of_part(part, plan.placement)
            record_subject(request, subject)
            if invalid_form and changed_since_shown(request, subject):
                invalid_form.untick_replace()
            context["plan"] = plan
            context["not_attempted"] = [task_id for task_id, score in plan.scores.items() if score is None]
            context["differing_figures_published_elsewhere"] = differing_figures_published_elsewhere(plan)
            context["replacement"] = replacement_by(plan)
    return render(request, "staff/upload.html", context)

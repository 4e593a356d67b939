"""Serves the routes by which staff and submitters upload results, and staff publish them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.urls import reverse
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.actions.transactions import write_transaction
from leaderboard.api import fields
from leaderboard.api.paging import Pagination
from leaderboard.api.staff import StaffOrSubmitterView, StaffView, StrictSerializer, operation
from leaderboard.core.evidence import Evidence
from leaderboard.core.figures import Figures
from leaderboard.core.names import MAX_LENGTH
from leaderboard.formats.import_options import STRIKE_CHOICES, ImportOptions
from leaderboard.importing import team_drafts, uploads
from leaderboard.importing.previews import Preview
from leaderboard.models import Board, QuotaUse, Run, Upload, UploadPart
from leaderboard.models.consistent_reads import consistent_read
from leaderboard.models.uploads import UploadState
from leaderboard.queries.lookups import find_upload
from leaderboard.teams import publication, receiving
from leaderboard.teams.checklists import checklist_of
from leaderboard.web.quota_checks import check_quotas_before_upload
from leaderboard.web.turns import take_turn

_OPTIONS_FOR_STAFF = ("publish", "submitter", "strikes")


class OptionsSerializer(StrictSerializer):
    """The options for importing an upload. They match those of the command `import_results`."""

    def get_fields(self) -> dict[str, Any]:
        text_options = ("id", "model", "provider", "agent", "effort", "submitter", "configuration", "board")
        text_fields = {
            name: serializers.CharField(required=False, allow_blank=True, max_length=MAX_LENGTH)
            for name in text_options
        }
        return {
            **text_fields,
            "strikes": serializers.ChoiceField(STRIKE_CHOICES, required=False, allow_blank=True),
            "replace": serializers.BooleanField(required=False),
            "draft": serializers.BooleanField(
                required=False, help_text="Save these options with the upload, but do not publish it."
            ),
            "dry_run": serializers.BooleanField(
                required=False, help_text="Check that the upload could be published, but do not publish it."
            ),
        }


class NewUploadSerializer(OptionsSerializer):
    def get_fields(self) -> dict[str, Any]:
        publish = serializers.BooleanField(
            required=False, help_text="Publish the upload once it has been checked, if nothing blocks that."
        )
        return {"file": serializers.FileField(), "publish": publish, **super().get_fields()}


class PreviewSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "run": fields.Text(source="run_id"),
            "board": fields.Text(source="board.slug"),
            "rank": fields.nullable_integer(
                help_text="The rank that the run would have if it were published."
            ),
            **fields.figures("figures"),
            "evidence": fields.Text(),
            "blockers": fields.string_list(help_text="What must be settled before the run can be published."),
            "warnings": fields.string_list(),
        }


class UploadSummarySerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "id": serializers.IntegerField(),
            "name": serializers.CharField(),
            "created": serializers.DateTimeField(),
            "state": fields.one_of(UploadState),
            "errors": fields.string_list(help_text="Why the upload failed, if it did."),
        }


class UploadSerializer(UploadSummarySerializer):
    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            "progress": fields.Text(),
            "run": fields.Text(
                help_text="The id that the upload's first run has, or would get if published."
            ),
            "runs": fields.string_list(
                help_text="The ids that the upload's runs have, or would get if published. "
                "An upload has several runs only if its file is a table of results, such as a CSV file."
            ),
            "warnings": fields.string_list(
                help_text="The warnings about all of the upload's runs, and whatever blocks publishing them."
            ),
            "drafts": fields.string_list(
                help_text="An id such as `draft:N` for each unpublished run, in the order of `previews`. "
                "Use it in place of a run's id to read the draft."
            ),
            "previews": PreviewSerializer(
                many=True, help_text="A preview of each run that is not published yet."
            ),
            "page": serializers.CharField(help_text="The URL of the upload's page on the site."),
        }


@dataclass(frozen=True, kw_only=True)
class _ShownPart:
    """What the API says of one run of an upload. A published one has only an id and warnings."""

    run_id: str | None
    board: Board | None = None
    rank: int | None = None
    figures: Figures | None = None
    evidence: Evidence | None = None
    blockers: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def _as_shown_to_staff(preview: Preview) -> _ShownPart:
    plan = preview.plan
    return _ShownPart(
        run_id=preview.run_id,
        board=plan.placement.board if plan else None,
        rank=preview.rank,
        figures=plan.figures if plan else None,
        evidence=plan.run.evidence if plan else None,
        blockers=[str(blocker) for blocker in preview.blockers],
        warnings=[str(warning) for warning in preview.warnings],
    )


def _as_shown_to_team(part: UploadPart) -> _ShownPart:
    if part.published:
        is_public = Run.objects.public().filter(pk=part.run_id or "").exists()
        return _ShownPart(run_id=part.run_id if is_public else None)
    checklist = checklist_of(part)
    summary = checklist.summary
    return _ShownPart(
        run_id=checklist.run_id,
        board=summary.board if summary else None,
        rank=summary.rank if summary else None,
        figures=summary.figures if summary else None,
        evidence=summary.run.evidence if summary else None,
        blockers=[str(problem) for problem in checklist.missing],
        warnings=checklist.warnings,
    )


def _upload_document(request: Request, upload: Upload, parts: Sequence[UploadPart]) -> Any:
    """Returns the upload as the API gives it, with a preview of each part that is not published yet."""
    if request.user.is_staff:
        previews = dict(zip(parts, map(_as_shown_to_staff, uploads.preview_parts(parts)), strict=True))
    else:
        previews = {part: _as_shown_to_team(part) for part in parts}
    run_ids = [preview.run_id for preview in previews.values() if preview.run_id]
    problems = [problem for preview in previews.values() for problem in preview.blockers + preview.warnings]
    document = {
        "id": upload.pk,
        "name": upload.name,
        "created": upload.created,
        "state": upload.state,
        "errors": upload.errors if request.user.is_staff else upload.errors_for_team,
        "progress": upload.job.progress if upload.job and not upload.job.is_finished else None,
        "run": run_ids[0] if run_ids else None,
        "runs": run_ids,
        # The runs of one table share many of their warnings, and each is given once.
        "warnings": list(dict.fromkeys(problems)),
        "drafts": [part.run_id_as_draft for part in previews if not part.published],
        "previews": [preview for part, preview in previews.items() if not part.published],
        "page": request.build_absolute_uri(upload.get_absolute_url()),
    }
    return UploadSerializer(document).data


@consistent_read()
def _upload_response(request: Request, upload_id: int, status: int = 200) -> Response:
    upload = find_upload(request.user, upload_id)
    return Response(_upload_document(request, upload, list(upload.parts.all())), status)


class Uploads(StaffOrSubmitterView):
    parser_classes = [MultiPartParser]
    pagination_class = Pagination

    @operation("ListUploads", "Uploads", UploadSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        page = self.paginate_queryset(Upload.objects.visible_to(request.user).with_state())
        return self.get_paginated_response(UploadSummarySerializer(page, many=True).data)

    @operation("CreateUpload", "Upload a file", UploadSerializer, NewUploadSerializer, 202)
    def post(self, request: Request) -> Response:
        """A worker checks the file later. Poll the upload until its state is `ready` or `failed`."""
        check_quotas_before_upload(request._request, QuotaUse.Kind.UPLOAD)
        values = self.validated_body(NewUploadSerializer)
        for name in _OPTIONS_FOR_STAFF:
            if values.get(name) and not request.user.is_staff:
                raise PermissionDenied(f"Only an admin may use the option {name}.")
        must_stay_unpublished = values.get("draft") or values.get("dry_run")
        publish = bool(values.get("publish")) and not must_stay_unpublished
        upload = receiving.receive(
            values["file"], request.user, ImportOptions.from_values(values), publish=publish
        )
        response = _upload_response(request, upload.pk, status=202)
        response["Location"] = reverse("api:upload", args=[upload.pk])
        return response


class OneUpload(StaffOrSubmitterView):
    @operation("GetUpload", "An upload, with its preview", UploadSerializer)
    def get(self, request: Request, upload_id: int) -> Response:
        if not request.user.is_staff:
            take_turn(request._request)
        return _upload_response(request, upload_id)

    @operation("DiscardUpload", "Discard an upload and its drafts", None, status=204)
    def delete(self, request: Request, upload_id: int) -> Response:
        publication.discard(request.user, find_upload(request.user, upload_id))
        return Response(status=204)


class PublishUpload(StaffView):
    @operation("PublishUpload", "Publish an upload", UploadSerializer, OptionsSerializer)
    def post(self, request: Request, upload_id: int) -> Response:
        """The options in the body are added to the options that were sent with the file."""
        upload = find_upload(request.user, upload_id)
        values = self.validated_body(OptionsSerializer)
        if values.get("dry_run"):
            return self._dry_run(upload_id, values)
        with write_transaction():
            parts = uploads.unpublished_parts(upload)
            for part in parts:
                team_drafts.check_admin_may_edit(part)
            uploads.add_options(parts, values)
            uploads.save_options(parts)
            if not values.get("draft"):
                uploads.publish_planned(parts, uploads.plan_parts(parts))
        return _upload_response(request, upload_id)

    @consistent_read()
    def _dry_run(self, upload_id: int, values: dict[str, Any]) -> Response:
        """Answers with the previews that these options would give, and stores nothing."""
        upload = find_upload(self.request.user, upload_id)
        unpublished_parts = uploads.unpublished_parts(upload)
        uploads.add_options(unpublished_parts, values)
        if not values.get("draft"):
            # The plans are not used. They are made because planning raises the errors that publishing would.
            uploads.plan_parts(unpublished_parts)
        published_parts = [part for part in upload.parts.all() if part.published]
        parts = sorted(published_parts + unpublished_parts, key=lambda part: part.pk)
        return Response(_upload_document(self.request, upload, parts))


class RetryUpload(StaffView):
    @operation("RetryUpload", "Check a failed upload again", UploadSerializer, status=202)
    def post(self, request: Request, upload_id: int) -> Response:
        uploads.retry(find_upload(request.user, upload_id))
        return _upload_response(request, upload_id, status=202)

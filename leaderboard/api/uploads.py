from typing import Any

from django.urls import reverse
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.actions.transactions import rehearsing, write_transaction
from leaderboard.api import fields
from leaderboard.api.paging import Pages
from leaderboard.api.staff import StaffView, StrictSerializer, operation
from leaderboard.formats.import_options import STRIKE_CHOICES, ImportOptions
from leaderboard.importing import uploads
from leaderboard.models import Upload
from leaderboard.models.uploads import UploadState
from leaderboard.queries.lookups import find_upload


class OptionsSerializer(StrictSerializer):
    """The options of `import_results`."""

    def get_fields(self) -> dict[str, Any]:
        names = ("id", "model", "provider", "agent", "effort", "submitter", "configuration", "board")
        return {
            **{
                name: serializers.CharField(required=False, allow_blank=True, max_length=200)
                for name in names
            },
            "strikes": serializers.ChoiceField(STRIKE_CHOICES, required=False, allow_blank=True),
            "replace": serializers.BooleanField(required=False),
            "draft": serializers.BooleanField(
                required=False, help_text="Keep the options, but do not publish."
            ),
            "dry_run": serializers.BooleanField(
                required=False, help_text="Check that it could be published."
            ),
        }


class NewUploadSerializer(OptionsSerializer):
    def get_fields(self) -> dict[str, Any]:
        publish = serializers.BooleanField(
            required=False, help_text="Publish it if nothing stands in the way."
        )
        return {"file": serializers.FileField(), "publish": publish, **super().get_fields()}


class PreviewSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "run": fields.Text(source="run_id"),
            "board": fields.Text(source="report.after.board.slug"),
            "rank": fields.count("report.after.rank", "The rank that it would take."),
            **fields.figures("report.after.scored_run.figures"),
            "evidence": fields.Text(source="report.after.run.evidence"),
            "blockers": fields.strings(help_text="What must be settled before it can be published."),
            "warnings": fields.strings(),
        }


class UploadSummarySerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "id": serializers.IntegerField(),
            "name": serializers.CharField(),
            "created": serializers.DateTimeField(),
            "state": fields.one_of(UploadState),
            "errors": fields.strings(help_text="Why it failed."),
        }


class UploadSerializer(UploadSummarySerializer):
    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            "progress": fields.Text(),
            "run": fields.Text(help_text="The id that its first run has, or would get."),
            "runs": fields.strings(help_text="The same for all. Only a table has several."),
            "warnings": fields.strings(
                help_text="Of all its runs, with what stands in the way of publishing."
            ),
            "previews": PreviewSerializer(many=True, help_text="Of the runs that are not published yet."),
            "page": serializers.CharField(help_text="Its page on the site."),
        }


class _UploadView(StaffView):
    def answer(self, upload_id: int, status: int = 200) -> Response:
        upload = find_upload(upload_id)
        previews = {part: uploads.preview_of(part) for part in upload.parts.all()}
        runs = [preview.run_id for preview in previews.values() if preview.run_id]
        document = {
            **{name: getattr(upload, name) for name in ("id", "name", "created", "state", "errors")},
            "progress": upload.job.progress if upload.job and not upload.job.is_finished else None,
            "run": runs[0] if runs else None,
            "runs": runs,
            "warnings": dict.fromkeys(
                line for each in previews.values() for line in each.blockers + each.warnings
            ),
            "previews": [preview for part, preview in previews.items() if not part.published],
            "page": self.request.build_absolute_uri(upload.get_absolute_url()),
        }
        return Response(UploadSerializer(document).data, status)


class Uploads(_UploadView):
    parser_classes = [MultiPartParser]
    pagination_class = Pages

    @operation("ListUploads", "Uploads", UploadSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        page = self.paginate_queryset(Upload.objects.with_state())
        return self.get_paginated_response(UploadSummarySerializer(page, many=True).data)

    @operation("CreateUpload", "Upload a file", UploadSerializer, NewUploadSerializer, 202)
    def post(self, request: Request) -> Response:
        """A worker checks it. Ask for it until its state is `ready` or `failed`."""
        given = self.valid(NewUploadSerializer)
        publish = bool(given.get("publish")) and not (given.get("draft") or given.get("dry_run"))
        upload = uploads.receive(given["file"], request.user, ImportOptions.of(given), publish)
        response = self.answer(upload.pk, 202)
        response["Location"] = reverse("api:upload", args=[upload.pk])
        return response


class OneUpload(_UploadView):
    @operation("GetUpload", "An upload, with its preview", UploadSerializer)
    def get(self, request: Request, upload_id: int) -> Response:
        return self.answer(upload_id)

    @operation("DiscardUpload", "Discard an upload and its drafts", None, status=204)
    def delete(self, request: Request, upload_id: int) -> Response:
        uploads.discard(find_upload(upload_id))
        return Response(status=204)


class PublishUpload(_UploadView):
    @operation("PublishUpload", "Publish an upload", UploadSerializer, OptionsSerializer)
    def post(self, request: Request, upload_id: int) -> Response:
        """These options are added to those that came with the file."""
        upload, given = find_upload(upload_id), self.valid(OptionsSerializer)
        with rehearsing() if given.get("dry_run") else write_transaction():
            uploads.add_options(upload, given)
            response = self.answer(upload_id) if given.get("dry_run") else None
            if not given.get("draft"):
                uploads.publish_parts(upload)
        return response or self.answer(upload_id)


class RetryUpload(_UploadView):
    @operation("RetryUpload", "Check a failed upload again", UploadSerializer, status=202)
    def post(self, request: Request, upload_id: int) -> Response:
        uploads.retry(find_upload(upload_id))
        return self.answer(upload_id, 202)

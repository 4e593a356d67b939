"""Serves the routes by which a team asks for its draft to be published, and an admin declines a request."""

import math
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.actions.transactions import write_transaction
from leaderboard.api import fields
from leaderboard.api.paging import Pagination
from leaderboard.api.staff import StaffOrSubmitterView, StaffView, StrictSerializer, operation
from leaderboard.core.names import MAX_LENGTH
from leaderboard.core.standard_set_up import MAX_SET_UP_NUMBER
from leaderboard.models import PublicationRequest, Upload
from leaderboard.models.consistent_reads import consistent_read
from leaderboard.teams import publication
from leaderboard.teams.attestations import ATTESTATIONS
from leaderboard.teams.checklists import checklist_of
from leaderboard.web.turns import take_turn


def _description_fields() -> dict[str, Any]:
    """Returns the fields that describe what was tested: the model, the agent and the set-up."""
    text_fields = {
        name: serializers.CharField(required=False, allow_blank=True, max_length=MAX_LENGTH)
        for name in ("model", "provider", "effort", "agent", "agent_version")
    }
    yes_or_no_fields = {
        name: serializers.BooleanField(required=False, allow_null=True)
        for name in ("open_weights", "custom_prompt", "internet", "test_feedback")
    }
    return {
        **text_fields,
        **yes_or_no_fields,
        "release_date": serializers.DateField(required=False, allow_null=True),
        "time_limit_hours": _HoursField(
            required=False, allow_null=True, min_value=0, max_value=MAX_SET_UP_NUMBER
        ),
        "attempts": serializers.IntegerField(
            required=False, allow_null=True, min_value=1, max_value=MAX_SET_UP_NUMBER
        ),
    }


class _HoursField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        hours = super().to_internal_value(data)
        # NaN is refused here, because it would pass the checks of the minimum and the maximum.
        if math.isnan(hours):
            self.fail("invalid")
        return hours


class DescriptionSerializer(StrictSerializer):
    def get_fields(self) -> dict[str, Any]:
        return _description_fields()


class DraftEditsSerializer(StrictSerializer):
    def get_fields(self) -> dict[str, Any]:
        # These say where the run will be published: its run id, and the slugs of its board and configuration.
        placement_fields = {
            name: serializers.CharField(required=False, allow_blank=True, max_length=MAX_LENGTH)
            for name in ("id", "board", "configuration")
        }
        replace = serializers.BooleanField(
            required=False, help_text="Whether the draft should replace a published run of your team."
        )
        return {**placement_fields, "replace": replace, **_description_fields()}


class NewRequestSerializer(DraftEditsSerializer):
    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            attestation.name: serializers.BooleanField(required=False, help_text=attestation.statement)
            for attestation in ATTESTATIONS
        }


class ReturnReasonSerializer(StrictSerializer):
    reason = serializers.CharField(help_text="The team sees this.")


class PublicationRequestSerializer(serializers.Serializer[Any]):
    draft = serializers.CharField(source="part.run_id_as_draft")
    upload = serializers.IntegerField(source="part.upload_id")
    team = serializers.CharField(source="part.upload.team.name")
    created = serializers.DateTimeField()
    state = fields.one_of(PublicationRequest.State.values)
    attestations = fields.string_list()
    reason = fields.Text(help_text="Why an admin declined the request and returned it to the team.")


class ChecklistItemSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "name": serializers.CharField(help_text="Identifies the item, such as `model` or `costs`."),
            "text": serializers.CharField(),
            "done": serializers.BooleanField(),
            "required": serializers.BooleanField(
                help_text="Whether the item must be done before the team can ask for publication."
            ),
        }


class ChecklistSerializer(serializers.Serializer[Any]):
    draft = serializers.CharField(source="part.run_id_as_draft")
    run = fields.Text(source="run_id", help_text="The run id that the draft would be published under.")
    board = fields.Text(source="summary.board.slug")
    description = DescriptionSerializer(source="manifest")
    checklist = ChecklistItemSerializer(source="items", many=True)
    warnings = fields.string_list()
    team_uploads = fields.nullable_integer(
        source="team_upload_count",
        help_text="How many runs the team has uploaded for this board. The run will show this number once "
        "it is published.",
    )
    feedback_calls = serializers.IntegerField(source="feedback_call_count")
    request = PublicationRequestSerializer(allow_null=True)
    registry_commands = fields.string_list(
        help_text="The shell commands with which the team can submit the run to the official registry."
    )


@consistent_read()
def _checklist_response(request: Request, part_id: int) -> Response:
    checklist = checklist_of(publication.find_team_draft(request.user, part_id))
    return Response(ChecklistSerializer(checklist).data)


class TeamDraft(StaffOrSubmitterView):
    @operation("GetChecklist", "A team's draft, with what it still lacks", ChecklistSerializer)
    def get(self, request: Request, part_id: int) -> Response:
        take_turn(request._request)
        return _checklist_response(request, part_id)

    @operation("DescribeDraft", "Name and describe a team's draft", ChecklistSerializer, DraftEditsSerializer)
    def patch(self, request: Request, part_id: int) -> Response:
        publication.edit_draft(request.user, part_id, self.validated_body(DraftEditsSerializer))
        return _checklist_response(request, part_id)


class DraftRequest(StaffOrSubmitterView):
    @operation("AskForPublication", "Ask for publication", ChecklistSerializer, NewRequestSerializer)
    def post(self, request: Request, part_id: int) -> Response:
        """The body has the attestations, which are statements that the team confirms about its run.

        It may also have final edits to the draft. If the request is refused, the edits are not kept.
        """
        values = self.validated_body(NewRequestSerializer)
        attested = [attestation.name for attestation in ATTESTATIONS if values.get(attestation.name)]
        with write_transaction():
            publication.edit_draft(request.user, part_id, values)
            publication.request_publication(request.user, part_id, attested)
        return _checklist_response(request, part_id)

    @operation("TakeBackRequest", "Take back a request for publication", None, status=204)
    def delete(self, request: Request, part_id: int) -> Response:
        publication.cancel_request(request.user, part_id)
        return Response(status=204)


class ReturnToTeam(StaffView):
    @operation("ReturnRequest", "Return a request to its team", ChecklistSerializer, ReturnReasonSerializer)
    def post(self, request: Request, part_id: int) -> Response:
        publication.return_to_team(
            request.user, part_id, self.validated_body(ReturnReasonSerializer)["reason"]
        )
        return _checklist_response(request, part_id)


class Requests(StaffOrSubmitterView):
    pagination_class = Pagination

    @operation("ListRequests", "The requests that wait for an admin", PublicationRequestSerializer(many=True))
    def get(self, request: Request) -> Response:
        requests = PublicationRequest.objects.waiting().select_related("part__upload__team")
        page = self.paginate_queryset(
            requests.filter(part__upload__in=Upload.objects.visible_to(request.user))
        )
        return self.get_paginated_response(PublicationRequestSerializer(page, many=True).data)

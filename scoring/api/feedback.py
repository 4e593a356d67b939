"""The API's routes by which a team has one solution tested, and reads how it did."""

from typing import Any
from uuid import UUID

from django.urls import reverse
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api import fields
from leaderboard.api.staff import StaffOrSubmitterView, StrictSerializer, operation
from leaderboard.core.errors import NotAllowedError
from leaderboard.models import Board, Job, Team
from leaderboard.queries.lookups import find_task
from leaderboard.teams import quotas
from leaderboard.web.body_limits import least_file_bytes
from scoring.actions.feedback import ask_for_feedback
from scoring.queries.feedback import feedback_level, find_feedback

# A job's own errors name the site's hosts and settings, so only staff read them.
_ERROR_FOR_TEAM = "This site could not test the solution. Try again, or tell an admin."


class NewFeedbackSerializer(StrictSerializer):
    task = serializers.CharField()
    file = serializers.FileField(help_text="A .tar.gz of the solution, with its compile.sh at the top.")


class FailingTestSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    message = serializers.CharField()


class FeedbackSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "id": serializers.UUIDField(),
            "url": serializers.CharField(help_text="Poll this address while `state` is queued or running."),
            "task": serializers.CharField(),
            "state": fields.one_of(Job.State.values),
            "passed": fields.nullable_integer(),
            "total": fields.nullable_integer(),
            "remaining": serializers.IntegerField(
                help_text="How many more times the team's daily quota lets it ask for feedback on this task."
            ),
            "notes": fields.string_list(
                help_text="Explanations of the score, such as that the build failed."
            ),
            "errors": fields.string_list(help_text="Why this site could not test the solution."),
            "failures": FailingTestSerializer(
                many=True,
                allow_null=True,
                help_text="The failing tests. Null unless a board lets teams see failure messages.",
            ),
            "build_output": fields.Text(
                help_text="What a failed build printed, if a board lets teams see failure messages."
            ),
        }


def _feedback_response(request: Request, feedback_id: UUID, http_status: int = 200) -> Response:
    feedback = find_feedback(request.user, feedback_id)
    job = feedback.job
    shows_messages = feedback_level(feedback.task_id) is Board.Feedback.MESSAGES
    errors_for_team = [_ERROR_FOR_TEAM] if job.state == Job.State.FAILED else []
    document = {
        "id": feedback.pk,
        "url": request.build_absolute_uri(reverse("scoring:api-feedback", args=[feedback.pk])),
        "task": feedback.task_id,
        "state": job.state,
        "passed": feedback.passed,
        "total": feedback.total,
        "remaining": quotas.daily_allowance(feedback.team, quotas.Kind.FEEDBACK, feedback.task_id).remaining,
        "notes": feedback.notes,
        "errors": job.errors if request.user.is_staff else errors_for_team,
        "failures": feedback.failures if shows_messages else None,
        "build_output": feedback.build_output if shows_messages else None,
    }
    return Response(FeedbackSerializer(document).data, status=http_status)


class AskForFeedback(StaffOrSubmitterView):
    parser_classes = [MultiPartParser]

    @operation("CreateFeedback", "Have one solution tested", FeedbackSerializer, NewFeedbackSerializer, 202)
    def post(self, request: Request) -> Response:
        """A worker tests the solution, and nothing is published. A team over its daily quota gets 429."""
        team = Team.objects.of(request.user)
        if team is None:
            raise NotAllowedError(
                "Feedback is counted for a team, and an admin is in none. Evaluate instead."
            )
        quotas.check_limit_is_not_zero(team, quotas.Kind.FEEDBACK)
        quotas.check_storage_quota(team, least_file_bytes(request._request))
        body = self.validated_body(NewFeedbackSerializer)
        task, _ = find_task(request.user, body["task"])
        feedback = ask_for_feedback(team, task, body["file"])
        response = _feedback_response(request, feedback.pk, http_status=202)
        response["Location"] = response.data["url"]
        return response


class GetFeedback(StaffOrSubmitterView):
    @operation("GetFeedback", "How a solution did in the tests", FeedbackSerializer)
    def get(self, request: Request, feedback_id: UUID) -> Response:
        return _feedback_response(request, feedback_id)

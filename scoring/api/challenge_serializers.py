"""The bodies that the API's routes for challenges take and give."""

from typing import Any

import msgspec
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.reverse import reverse

from leaderboard.api import fields
from leaderboard.api.staff import StrictSerializer
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Job
from scoring.api.calls import AnswerSerializer, CallSerializer
from scoring.calls.challenge_calls import checked_call
from scoring.calls.judging import Verdict
from scoring.calls.records import Call
from scoring.models import Challenge


class _ExactField(serializers.Field[Any, Any, Any, Any]):
    """Takes a JSON value of one type as it is. A CharField would trim text, and would take a number too."""

    def __init__(self, value_type: Any, **options: Any) -> None:
        super().__init__(required=False, **options)
        self.value_type = value_type

    def to_internal_value(self, data: Any) -> Any:
        try:
            # The value is turned back into JSON, so that decoding can check its type. The encoding fails
            # if a string has half of a surrogate pair, which JSON can hold but UTF-8 cannot.
            return msgspec.json.decode(msgspec.json.encode(data), type=self.value_type)
        except UnicodeEncodeError:
            raise serializers.ValidationError("This is not valid Unicode.") from None
        except msgspec.ValidationError as error:
            raise serializers.ValidationError(f"{error}.") from None


@extend_schema_field(OpenApiTypes.STR)
class _String(_ExactField):
    pass


@extend_schema_field({"type": "array", "items": {"type": "string"}})
class _Strings(_ExactField):
    pass


@extend_schema_field({"type": "object", "additionalProperties": {"type": "string"}})
class _StringsByName(_ExactField):
    pass


class NewChallengeSerializer(StrictSerializer):
    """A call to give to the solution and to the original. It runs in a folder that has only `files`."""

    args = _Strings(list[str], help_text="The arguments, without the program's name. No shell reads them.")
    stdin = _String(str, help_text="The standard input.")
    stdin_base64 = _String(
        bytes,
        allow_null=True,
        help_text="The standard input in Base64, if it is not text. It replaces `stdin`.",
    )
    files = _StringsByName(dict[str, str], help_text="Each file's text, by its relative path.")
    files_base64 = _StringsByName(
        dict[str, bytes],
        help_text="Each binary file in Base64, by its relative path. It wins if `files` has that path too.",
    )

    def validate(self, values: dict[str, Any]) -> Call:
        stdin = values.get("stdin_base64")
        if stdin is None:
            stdin = values.get("stdin", "").encode()
        text_files = {name: text.encode() for name, text in values.get("files", {}).items()}
        files = text_files | values.get("files_base64", {})
        try:
            return checked_call(args=values.get("args", []), stdin=stdin, files=files)
        except LeaderboardError as error:
            [problem] = error.problems
            if not problem.field:
                raise
            raise serializers.ValidationError({problem.field: [problem.message]}) from None


class ChallengeDecisionSerializer(StrictSerializer):
    reason = serializers.CharField(help_text="Why you accept or retract the challenge. The public sees this.")


class ChallengeSerializer(serializers.Serializer[Any]):
    """One call that was given to a run's solution and to the task's original. It never changes a score."""

    # The fields are declared in a method, because a field called `errors` would hide `Serializer.errors`.
    def get_fields(self) -> dict[str, Any]:
        return {
            "id": serializers.IntegerField(),
            "url": serializers.SerializerMethodField(
                help_text="Poll this address while the challenge is queued or running."
            ),
            "run": serializers.CharField(source="run.id"),
            "task": serializers.CharField(source="task_id"),
            "created": serializers.DateTimeField(),
            "state": fields.one_of(Job.State.values, source="job.state"),
            "errors": fields.string_list(source="job.errors", help_text="Why it could not be run."),
            "verdict": fields.one_of(Verdict, source="judgement.verdict", allow_null=True),
            "explanation": fields.Text(source="judgement.explanation", help_text="Why that is the verdict."),
            "call": CallSerializer(),
            "original": AnswerSerializer(source="judgement.original", allow_null=True),
            "solution": AnswerSerializer(source="judgement.solution", allow_null=True),
            "solution_sha256": fields.Text(help_text="The hash of the solution's archive that was tested."),
            "environment": serializers.DictField(
                allow_null=True, help_text="The Docker images, versions and limits that were used."
            ),
            "accepted": serializers.BooleanField(
                source="is_accepted", help_text="Whether an admin has made the challenge public."
            ),
            "accepted_at": serializers.DateTimeField(allow_null=True),
            "reason": fields.Text(help_text="Why the admin accepted it."),
        }

    def to_representation(self, challenge: Challenge) -> dict[str, Any]:
        document = super().to_representation(challenge)
        # A job's own errors name the site's hosts and settings, so only staff read them.
        if document["errors"] and not self.context["request"].user.is_staff:
            document["errors"] = ["This site could not run the call. Try again, or tell an admin."]
        return document

    def get_url(self, challenge: Challenge) -> str:
        return reverse("scoring:api-challenge", args=[challenge.pk], request=self.context["request"])

"""The requests and answers of the API routes for evaluations and fetches.

The OpenAPI schema takes its names from these classes. Some declare their fields in `get_fields`, because a
field called `errors` would hide `Serializer.errors`.
"""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from leaderboard.api import fields
from leaderboard.api.staff import StrictSerializer
from leaderboard.api.uploads import OptionsSerializer
from scoring.api.replay import BriefReplaySerializer, ControlSerializer, ReplaySerializer
from scoring.models import MAX_SAMPLE_OR_SEED, TaskEvaluation, TaskState
from scoring.queries.control_and_replay import control_and_replay_of, load_replays
from scoring.queries.status import EvaluationStatus, Phase

# These options of an import mean nothing here: an evaluation never publishes directly, and has no strikes.
_INAPPLICABLE_IMPORT_OPTIONS = ("draft", "dry_run", "strikes")


class NewEvaluationSerializer(OptionsSerializer):
    """Either a `file` of solutions, with the options of `import_results`, or the id of a `run` to verify."""

    def get_fields(self) -> dict[str, Any]:
        import_option_fields = {
            name: field
            for name, field in super().get_fields().items()
            if name not in _INAPPLICABLE_IMPORT_OPTIONS
        }
        return {
            "file": serializers.FileField(required=False),
            "run": serializers.CharField(required=False),
            "sample": serializers.IntegerField(
                required=False,
                min_value=1,
                max_value=MAX_SAMPLE_OR_SEED,
                help_text="Verify only this many of the run's tasks, picked at random.",
            ),
            "seed": serializers.IntegerField(
                required=False,
                min_value=0,
                max_value=MAX_SAMPLE_OR_SEED,
                help_text="With `sample`, the same seed picks the same tasks. The default is 0.",
            ),
            "network": serializers.BooleanField(required=False, help_text="Let the tests use the network."),
            "replay": serializers.BooleanField(required=False, help_text="False skips the replay."),
            **import_option_fields,
        }

    def validate(self, body: dict[str, Any]) -> dict[str, Any]:
        has_file = "file" in body
        has_run = "run" in body
        if has_file == has_run:
            raise serializers.ValidationError(
                {"file": ["Give either a file to evaluate, or a run to verify."]}
            )
        if has_file and ("sample" in body or "seed" in body):
            raise serializers.ValidationError({"sample": ["Only a verification takes a sample."]})
        return body


class RetrySerializer(StrictSerializer):
    task = serializers.CharField(
        required=False,
        help_text=(
            "The task to retry. By default, every task that failed or was cancelled is retried. For staff, "
            "so is every inconclusive task, whose score may be too low through no fault of the solution."
        ),
    )


class ReviewSerializer(StrictSerializer):
    """An admin's decision on a solution that the audit held back."""

    task = serializers.CharField()
    decision = serializers.ChoiceField(["accept", "reject"])
    reason = serializers.CharField(
        required=False,
        help_text="Why the solution is rejected. A rejection needs it, and the public sees it.",
    )


class EvaluatedTaskSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "task": serializers.CharField(source="task_id"),
            "state": fields.one_of(TaskState),
            "stage": fields.Text(help_text="What a running task is doing, such as Building."),
            "seconds": fields.nullable_float(source="elapsed_seconds"),
            "score": fields.nullable_float(),
            "passed": fields.nullable_integer(),
            "total": fields.nullable_integer(),
            "errors": fields.string_list(
                source="problems", help_text="What went wrong through no fault of the solution."
            ),
            "audit": fields.string_list(help_text="Why the solution is held for an admin's review."),
            "notes": fields.string_list(
                help_text="Explanations of the score, such as that the build failed."
            ),
            "environment": serializers.DictField(
                allow_null=True,
                help_text="The image, the harness's version, the limits and the network policy.",
            ),
            "control": ControlSerializer(allow_null=True),
            "replay": serializers.SerializerMethodField(),
        }

    @extend_schema_field(BriefReplaySerializer(allow_null=True))
    def get_replay(self, task: TaskEvaluation) -> dict[str, Any] | None:
        control_and_replay = control_and_replay_of(task)
        return BriefReplaySerializer(control_and_replay).data if control_and_replay else None


class EvaluatedTaskWithLogSerializer(EvaluatedTaskSerializer):
    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            "log": serializers.CharField(help_text="The end of what the build and the tests have printed.")
        }

    @extend_schema_field(ReplaySerializer(allow_null=True))
    def get_replay(self, task: TaskEvaluation) -> dict[str, Any] | None:
        control_and_replay = control_and_replay_of(task)
        return ReplaySerializer(control_and_replay).data if control_and_replay else None


class EvaluationSummarySerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "id": serializers.IntegerField(source="evaluation.pk"),
            "name": serializers.CharField(source="evaluation.name"),
            "created": serializers.DateTimeField(source="evaluation.created"),
            "state": fields.one_of(Phase, source="phase"),
            "counts": serializers.DictField(
                source="task_counts",
                child=serializers.IntegerField(),
                help_text="How many of its tasks are in each state.",
            ),
            "network": serializers.BooleanField(source="evaluation.network"),
            "replay": serializers.BooleanField(
                source="evaluation.replay", help_text="False if the replay was turned off."
            ),
            "verifies": fields.Text(
                source="evaluation.revision.run_id",
                help_text="If this is a verification, the id of the run that it checks.",
            ),
            "upload": fields.nullable_integer(
                source="evaluation.upload_id",
                help_text="The id of the upload that holds the evaluation's draft.",
            ),
            "errors": fields.string_list(),
            "warnings": fields.string_list(source="evaluation.warnings"),
        }


class EvaluationSerializer(EvaluationSummarySerializer):
    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {"tasks": EvaluatedTaskSerializer(many=True)}

    def to_representation(self, status: EvaluationStatus) -> dict[str, Any]:
        load_replays(status.tasks_with_result)
        return super().to_representation(status)


class TeamEvaluationSummarySerializer(EvaluationSummarySerializer):
    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {"errors": fields.string_list(source="errors_for_team")}


class TeamEvaluationSerializer(TeamEvaluationSummarySerializer):
    """An evaluation as its team sees it, without what the audit and the replay found."""

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {"tasks": _TeamTaskSerializer(many=True)}


class _TeamTaskSerializer(EvaluatedTaskSerializer):
    def get_fields(self) -> dict[str, Any]:
        all_fields = super().get_fields()
        return {name: all_fields[name] for name in ("task", "state", "score", "passed", "total")}


class FetchSerializer(serializers.Serializer[Any]):
    """The state of the job that downloads the files that a registry entry keeps elsewhere."""

    def get_fields(self) -> dict[str, Any]:
        return {
            "state": fields.one_of(["queued", "running", "done", "failed"]),
            "output": fields.string_list(),
            "errors": fields.string_list(),
        }

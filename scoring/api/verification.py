"""The public API route that reports on a run's verification."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api import fields
from leaderboard.api.base import ReadView
from leaderboard.queries.lookups import find_run
from scoring.api.replay import BriefReplaySerializer, ControlSerializer
from scoring.queries.comparing import MAX_LISTED_TESTS
from scoring.queries.verification import verification_of


# This serializes a VerifiedTask. The OpenAPI schema takes the public name "Check" from the class's name.
class CheckSerializer(serializers.Serializer[Any]):
    task = serializers.CharField(source="task.id")
    matches = serializers.BooleanField(
        help_text="True if the re-run is close enough to the claim, and no admin rejected the solution."
    )
    claimed = serializers.FloatField(
        source="comparison.claimed", help_text="The score that the run claims on the task, from 0 to 1."
    )
    reproduced = serializers.FloatField(
        source="comparison.reproduced", help_text="The score of this site's re-run, from 0 to 1."
    )
    differing = fields.nullable_integer(
        source="comparison.differing_count",
        help_text="How many counted tests pass in only one of the claim and the re-run. "
        "Null if the run has only task scores.",
    )
    only_claimed = fields.string_list(
        source="comparison.only_claimed",
        help_text=f"Up to {MAX_LISTED_TESTS} tests that the run claims to pass, but that did not pass here.",
    )
    only_reproduced = fields.string_list(
        source="comparison.only_reproduced",
        help_text=f"Up to {MAX_LISTED_TESTS} tests that passed here, but not according to the run.",
    )
    left_out = serializers.IntegerField(
        source="comparison.left_out",
        help_text="How many counted tests were not compared, because the original fails them here.",
    )
    control = ControlSerializer(source="control_and_replay.control", allow_null=True)
    replay = BriefReplaySerializer(source="control_and_replay")
    rejection = fields.Text(source="rejection_reason", help_text="Why an admin rejected the solution.")
    time = serializers.DateTimeField(source="finished_at", help_text="When the re-run finished.")
    environment = serializers.DictField(help_text="The images, versions and limits that the re-run used.")


# A task is "checked" once a re-run has a verdict on it, and `checks` lists those verdicts.
class VerificationSerializer(serializers.Serializer[Any]):
    summary = serializers.CharField()
    task_count = serializers.IntegerField(help_text="How many tasks the run has a score on.")
    reproduced = serializers.BooleanField(
        help_text="True if a single verification matched on all of the run's tasks, "
        "and no task has failed to match since."
    )
    simulated = fields.Simulated()
    left_out = serializers.IntegerField(
        source="left_out_count", help_text="The sum of the checks' `left_out`."
    )
    replayed = serializers.IntegerField(
        source="replayed_count", help_text="How many of `checks` had a replay."
    )
    harness_differences = fields.string_list(
        help_text="How the harness that the run says it used differs from this site's. "
        "Such a difference does not count against the run."
    )
    checks = CheckSerializer(source="verified_tasks", many=True)
    undecided = fields.string_list(
        source="undecided_tasks",
        help_text="Tasks whose re-run gave no verdict. They count neither for nor against the run.",
    )


class GetVerification(ReadView):
    """Compares the run's claimed score with the reproduced one, for each task that this site has re-run."""

    serializer_class = VerificationSerializer

    def get(self, request: Request, run_id: str) -> Response:
        run, board = find_run(request.user, run_id)
        return self.answer(verification_of(run.revision, with_replays=True), board)

"""The API's form of a control and a replay, and the public route that gives them for one result."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api import fields
from leaderboard.api.base import OWN_BOARD_HELP, ReadView
from leaderboard.queries.lookups import find_run, find_task_on
from scoring.api.calls import AnswerSerializer, CallSerializer
from scoring.calls.replay import CallKind, NoReplay
from scoring.queries.control_and_replay import NoRecord
from scoring.queries.result_replays import result_replay


class ControlSerializer(serializers.Serializer[Any]):
    """How the task's original program fared under the tests, in the solution's environment."""

    counted = serializers.IntegerField(help_text="The task's counted tests.")
    failed = serializers.IntegerField(help_text="How many of them the original fails here.")
    likely_cause = fields.Text()


class AgreementSerializer(serializers.Serializer[Any]):
    """On how many calls of one kind the solution gave the original's exit code and standard output."""

    tried = serializers.IntegerField()
    matched = serializers.IntegerField()


class CounterexampleSerializer(serializers.Serializer[Any]):
    """A call to which the solution does not answer as the original does."""

    kind = fields.one_of(CallKind)
    call = CallSerializer()
    original = AnswerSerializer()
    solution = AnswerSerializer()


class ReplaySerializer(serializers.Serializer[Any]):
    """How a solution's answers compare with the original's, away from the tests."""

    replayed = serializers.BooleanField(source="was_replayed")
    why_not = fields.one_of([*NoReplay, *NoRecord], source="why_not_replayed", allow_null=True)
    summary = serializers.CharField(source="replay_description")
    recorded = AgreementSerializer(allow_null=True, help_text="Calls from tests that the solution passed.")
    fresh = AgreementSerializer(allow_null=True, help_text="Near copies of the calls that it matched.")
    counterexamples = CounterexampleSerializer(many=True, help_text="A few of the shortest of each kind.")


class BriefReplaySerializer(ReplaySerializer):
    """A replay in a list of tasks."""

    counterexamples = CounterexampleSerializer(
        source="first_counterexample", many=True, help_text="Only the first."
    )


class ResultReplaySerializer(ReplaySerializer):
    """The replay of a run's solution to one task, with its control."""

    control = ControlSerializer(allow_null=True)
    simulated = fields.Simulated()


class GetReplay(ReadView):
    """A solution's replay: how it answers the tests' calls, and fresh ones, beside the original program.

    Only staff are given the replay of a verification's task that has no verdict.
    """

    serializer_class = ResultReplaySerializer
    board_help = OWN_BOARD_HELP

    def get(self, request: Request, run_id: str, task_id: str) -> Response:
        run, board = find_run(request.user, run_id, self.board_slug)
        task = find_task_on(board, task_id)
        return self.answer(result_replay(request.user, run, task).control_and_replay, board)

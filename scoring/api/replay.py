"""The API's form of a control and a replay, and the public route that gives them for one result."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api import fields
from leaderboard.api.base import RUNS_OWN_BOARD_HELP, ReadView
from leaderboard.queries.lookups import find_run, find_task_on
from scoring.api.calls import AnswerSerializer, CallSerializer
from scoring.calls.replay import CallKind, NoReplay
from scoring.queries.control_and_replay import NoControlOrReplay
from scoring.queries.result_replays import result_replay


class ControlSerializer(serializers.Serializer[Any]):
    """How the task's original program fared under the tests, in the solution's environment."""

    counted = serializers.IntegerField(help_text="How many of the task's tests count towards its score.")
    failed = serializers.IntegerField(help_text="How many of them the original fails here.")
    likely_cause = fields.Text(help_text="Why the original probably fails those tests, if it fails any.")


class AgreementSerializer(serializers.Serializer[Any]):
    """How many calls were tried, and on how many the exit code and standard output matched the original's."""

    tried = serializers.IntegerField()
    matched = serializers.IntegerField()


class CounterexampleSerializer(serializers.Serializer[Any]):
    """A call to which the solution does not answer as the original does."""

    kind = fields.one_of(CallKind)
    call = CallSerializer()
    original = AnswerSerializer()
    solution = AnswerSerializer()


class ReplaySerializer(serializers.Serializer[Any]):
    """How a solution's answers compare with the original's, in a container that has no test files."""

    replayed = serializers.BooleanField(source="was_replayed")
    why_not = fields.one_of([*NoReplay, *NoControlOrReplay], source="why_not_replayed", allow_null=True)
    summary = serializers.CharField(source="replay_description")
    recorded = AgreementSerializer(
        allow_null=True, help_text="How the solution did on calls from the tests that it passed."
    )
    fresh = AgreementSerializer(
        allow_null=True,
        help_text="How it did on slightly changed copies of the recorded calls that it matched.",
    )
    counterexamples = CounterexampleSerializer(
        many=True, help_text="A few of the shortest recorded and fresh calls on which the answers differ."
    )


class BriefReplaySerializer(ReplaySerializer):
    """A replay as a list of tasks shows it, with at most one counterexample."""

    counterexamples = CounterexampleSerializer(
        source="at_most_one_counterexample",
        many=True,
        help_text="At most one of the calls on which the answers differ.",
    )


class ResultReplaySerializer(ReplaySerializer):
    """The replay of a run's solution to one task, with its control."""

    control = ControlSerializer(allow_null=True)
    simulated = fields.Simulated()


class GetReplay(ReadView):
    """Compares a solution's answers with the original's, on the tests' calls and on near copies of them.

    While a verification of the task still needs a review or a retry, only staff are given its replay.
    """

    serializer_class = ResultReplaySerializer
    board_help = RUNS_OWN_BOARD_HELP

    def get(self, request: Request, run_id: str, task_id: str) -> Response:
        run, board = find_run(request.user, run_id, self.board_slug)
        task = find_task_on(board, task_id)
        return self.answer(result_replay(request.user, run, task).control_and_replay, board)

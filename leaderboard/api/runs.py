"""Serves the runs, with their figures and their provenance."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api import fields
from leaderboard.api.base import OFFICIAL_BOARD_HELP, RUNS_OWN_BOARD_HELP, ListView, ReadView
from leaderboard.api.configurations import configuration_fields
from leaderboard.core.evidence import Evidence
from leaderboard.models import Revision
from leaderboard.queries.listings import RowListing
from leaderboard.queries.lookups import find_board, find_run
from leaderboard.queries.runs import run_rows, run_summaries, run_summary


# This serializes a run's figures as they were published elsewhere, such as in the official table.
class PublishedSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "resolved": fields.nullable_float(),
            "almost": fields.nullable_float(),
            "pass_rate": fields.nullable_float(),
            "cost_per_task": fields.nullable_float(),
            "calls_per_task": fields.nullable_float(),
            "source": serializers.CharField(),
            "date": serializers.DateField(),
            "note": fields.Text(),
        }


# This serializes a run's figures without this site's own strikes.
class OfficialSerializer(serializers.Serializer[Any]):
    resolved = serializers.FloatField()
    almost = serializers.FloatField()
    pass_rate = serializers.FloatField()


# This says where a run's published revision came from.
class ProvenanceSerializer(serializers.Serializer[Any]):
    origin = fields.one_of(Revision.Origin.values)
    imported = serializers.DateTimeField(source="created")
    content_hash = serializers.CharField()
    source_url = fields.Text(source="manifest.source_url")
    source_commit = fields.Text(source="manifest.source_commit")
    programbench_version = fields.Text(source="manifest.programbench_version")
    cost_is_estimate = serializers.BooleanField(source="manifest.cost_is_estimate", allow_null=True)
    team_uploads = fields.nullable_integer(
        help_text="How many runs the team had uploaded for this board, including this one, when it was "
        "published. Null if no team sent the run."
    )
    feedback_calls = fields.nullable_integer(
        help_text="How many times this site had tested the team's solutions to the run's tasks, before the "
        "team asked for publication. Null if no team sent the run."
    )


# This counts the tasks on which an admin of this site gave a verdict about the agent's conduct.
class ReviewCountsSerializer(serializers.Serializer[Any]):
    tasks_reviewed = serializers.IntegerField()
    tasks_disqualified = serializers.IntegerField(
        help_text="How many of the reviewed tasks were disqualified."
    )


class RunSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "id": serializers.CharField(source="run.id"),
            "configuration": serializers.CharField(source="run.configuration_id"),
            **configuration_fields("run.configuration"),
            "board": serializers.CharField(
                source="board.slug", help_text="The board that the figures and the rank are for."
            ),
            "home_board": serializers.CharField(
                source="run.board_id",
                help_text="The board that the run belongs to. It differs from `board` for a borrowed run.",
            ),
            "simulated": fields.Simulated(),
            "withdrawn": serializers.BooleanField(
                source="run.withdrawn", help_text="True if the run is withdrawn. Only staff see such a run."
            ),
            "draft": serializers.BooleanField(
                source="is_draft",
                help_text="True for an unpublished draft. Its `rank` is the one that it would take.",
            ),
            "rank": fields.nullable_integer(
                help_text="The rank of the row that averages the runs of this run's configuration."
            ),
            "partial": serializers.BooleanField(),
            **fields.figures("scored_run.figures"),
            "evidence": fields.one_of(Evidence, source="run.evidence"),
            "flags": fields.FlagSerializer(source="scored_run.flags", many=True),
            "published": PublishedSerializer(
                allow_null=True, help_text="Its figures as published elsewhere."
            ),
            "official": OfficialSerializer(
                source="figures_without_local_strikes",
                allow_null=True,
                help_text="The run's figures without this site's own strikes. Null if those strikes change "
                "none of its figures.",
            ),
            "provenance": ProvenanceSerializer(source="run.revision"),
            "review": ReviewCountsSerializer(allow_null=True, help_text="Null for a draft."),
        }


class ListRuns(ListView):
    """The runs on a board, best first."""

    serializer_class = RunSerializer
    parameters_class = RowListing
    board_help = OFFICIAL_BOARD_HELP

    def get(self, request: Request) -> Response:
        board = find_board(request.user, self.board_slug)
        rows = self.filter_and_sort(run_rows(board))
        return self.answer_page(rows, board, add_details=lambda page_rows: run_summaries(page_rows, board))


class GetRun(ReadView):
    """A run's configuration, provenance and overall figures."""

    serializer_class = RunSerializer
    board_help = RUNS_OWN_BOARD_HELP

    def get(self, request: Request, run_id: str) -> Response:
        run, board = find_run(request.user, run_id, self.board_slug)
        return self.answer(run_summary(run, board), board)

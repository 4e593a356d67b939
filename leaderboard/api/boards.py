"""Serves the boards and their standings."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api import fields
from leaderboard.api.base import ListView, ReadView
from leaderboard.api.left_out import LeftOutSerializer
from leaderboard.api.paging import Pagination
from leaderboard.core.evidence import Evidence
from leaderboard.models import Board
from leaderboard.queries.analysis.left_out import headline_rows_of_larger_boards
from leaderboard.queries.draft_parameters import StandingsWithDraftsListing
from leaderboard.queries.lookups import find_board
from leaderboard.queries.standings import Standings


class BoardSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField()
    name = serializers.CharField()
    description = fields.Text()
    public = serializers.BooleanField()
    simulated = serializers.BooleanField()
    task_count = serializers.IntegerField(source="tasks.count")
    tasks = serializers.SerializerMethodField()

    def get_tasks(self, board: Board) -> list[str]:
        return [task.id for task in board.tasks.all()]


class RowSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        low_and_high = serializers.ListField(child=serializers.FloatField(), min_length=2, max_length=2)
        return {
            "rank": fields.nullable_integer(help_text="Null for a partial run."),
            "configuration": serializers.CharField(source="configuration.slug"),
            **fields.configuration_outline("configuration"),
            "runs": fields.string_list(source="run_ids"),
            "draft": serializers.BooleanField(
                source="is_draft",
                help_text="True for an unpublished draft. Its `rank` is the one that it would take.",
            ),
            **fields.figures("figures"),
            "ranges": serializers.DictField(
                child=low_and_high,
                allow_null=True,
                help_text="The lowest and the highest value of each figure among the row's runs. Null if "
                "the row has only one run.",
            ),
            "evidence": fields.one_of(Evidence),
            "home_board": serializers.CharField(
                source="home_board.slug",
                help_text="The board that the row's runs belong to. If any of them is borrowed from a larger "
                "board, it is that larger board.",
            ),
            "simulated": fields.Simulated(),
            "not_rescored": serializers.BooleanField(
                help_text="True if the figures do not reflect this site's own strikes, because a run lacks "
                "test outcomes on the task of a struck or restored test."
            ),
            "flags": fields.FlagSerializer(many=True),
        }


class StandingsSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "board": serializers.CharField(source="board.slug"),
            "simulated": fields.Simulated(),
            "task_count": serializers.IntegerField(),
            "local_strikes": serializers.IntegerField(
                source="local_strike_count",
                help_text="How many of the board's tests this site's admins have struck or restored, so "
                "that they count differently here than in the registry.",
            ),
            "results": RowSerializer(source="ranked_rows", many=True),
            "partial": RowSerializer(many=True),
            "left_out": serializers.SerializerMethodField(
                help_text="The rows of larger boards that this board cannot borrow. Only their totals are "
                "known, so they cannot be scored on just this board's tasks."
            ),
        }

    @extend_schema_field(LeftOutSerializer(many=True))
    def get_left_out(self, board_standings: Standings) -> Any:
        return LeftOutSerializer(headline_rows_of_larger_boards(board_standings.board), many=True).data


def standings_document(board_standings: Standings) -> Any:
    """Returns the standings as the API gives them. The `standings` command prints the same document."""
    return StandingsSerializer(board_standings, context={"board": board_standings.board}).data


class ListBoards(ListView):
    """Boards and their tasks."""

    serializer_class = BoardSerializer
    pagination_class = Pagination  # type: ignore[assignment]

    def get(self, request: Request) -> Response:
        boards = Board.objects.visible_to(request.user).in_menu_order().prefetch_related("tasks")
        serializer = self.get_serializer(self.paginate_queryset(boards), many=True)
        return self.get_paginated_response(serializer.data)


class GetBoard(ReadView):
    """A board and its tasks."""

    serializer_class = BoardSerializer

    def get(self, request: Request, slug: str) -> Response:
        board = find_board(request.user, slug)
        return self.answer(item=board, board=board)


class GetStandings(ReadView):
    """A board's whole ranking, not split into pages. Filters and ordering never change a row's rank."""

    serializer_class = StandingsSerializer
    parameters_class = StandingsWithDraftsListing

    def get(self, request: Request, slug: str) -> Response:
        board = find_board(request.user, slug)
        listing = StandingsWithDraftsListing.from_query(request.query_params)
        board_standings = listing.filtered_standings(board, listing.drafts(request.user, board))
        return Response(standings_document(board_standings))

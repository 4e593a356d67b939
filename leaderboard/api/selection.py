"""Serves a board's ranking on chosen tasks."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api import fields
from leaderboard.api.base import ReadView
from leaderboard.api.boards import RowSerializer
from leaderboard.api.left_out import LeftOutSerializer
from leaderboard.queries.lookups import find_board
from leaderboard.queries.selection_parameters import SelectionParameters


class SelectionSerializer(serializers.Serializer[Any]):
    board = serializers.CharField(source="board.slug")
    simulated = fields.Simulated()
    official = serializers.BooleanField(
        default=False, help_text="Always false: a selection is not the official score."
    )
    max_cost = fields.nullable_float(
        help_text="The ceiling on cost that the request set, in US dollars per task."
    )
    tasks = fields.string_list(source="task_ids", help_text="The ids of the chosen tasks.")
    results = RowSerializer(
        source="ranked_rows", many=True, help_text="Ranks and figures are over the chosen tasks."
    )
    left_out = LeftOutSerializer(many=True)


class GetSelection(ReadView):
    """The ranking on chosen tasks, under a cost ceiling. It is not the official score."""

    serializer_class = SelectionSerializer
    parameters_class = SelectionParameters

    def get(self, request: Request, slug: str) -> Response:
        board = find_board(request.user, slug)
        parameters = SelectionParameters.from_query(request.query_params)
        return self.answer(parameters.selection(request.user, board), board)

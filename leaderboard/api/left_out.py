"""Serializes the rows of a ranking that an API response leaves out, each with the reason."""

from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from leaderboard.api import fields
from leaderboard.api.dataclass_views import schema_of
from leaderboard.api.paging import BoardPagination
from leaderboard.queries.analysis.left_out import LeftOutReason, LeftOutRow


class RowLabelSerializer(serializers.Serializer[Any]):
    configuration = serializers.CharField()
    name = serializers.CharField()
    provider = fields.Text()
    runs = fields.string_list()
    rank = fields.nullable_integer(help_text="The row's rank in the board's full ranking.")
    page = serializers.CharField(help_text="The URL of the row's page on this site.")
    departures = fields.string_list()


class LeftOutSerializer(serializers.Serializer[Any]):
    who = RowLabelSerializer()
    reason = fields.one_of(LeftOutReason)
    explanation = serializers.CharField()


class PaginationWithLeftOut(BoardPagination):
    """Describes in the schema the key `left_out`, which `with_left_out` adds to each page."""

    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        page_schema = super().get_paginated_response_schema(schema)
        page_schema["properties"]["left_out"] = {"type": "array", "items": schema_of(LeftOutRow)}
        return page_schema


def with_left_out(page: Response, left_out: list[LeftOutRow]) -> Response:
    """Adds to one page of a list the runs that the list's figures leave out."""
    page.data["left_out"] = LeftOutSerializer(left_out, many=True).data
    return page

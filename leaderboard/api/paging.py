from typing import Any

from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request

from leaderboard.queries.filtering import InvalidQueryError


class Pages(PageNumberPagination):
    page_size = 200
    page_size_query_param = "page_size"
    max_page_size = 1000
    page_size_query_description = f"Results on a page: {page_size} by default, and at most {max_page_size}."

    def get_page_size(self, request: Request) -> int | None:
        text = request.query_params.get("page_size") or "1"
        if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text)):
            raise InvalidQueryError({"page_size": [f"Use a whole number from 1 to {self.max_page_size}."]})
        return super().get_page_size(request)


class BoardPages(Pages):
    """For lists that are about one board, which they name."""

    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        paged = super().get_paginated_response_schema(schema)
        paged["properties"] |= {"board": {"type": "string"}, "simulated": {"type": "boolean"}}
        paged["required"] += ["board", "simulated"]
        return paged

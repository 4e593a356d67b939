"""Splits the API's lists into pages."""

from typing import Any

from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request

from leaderboard.queries.filtering import InvalidQueryError

# A `page_size` with more digits than this is refused unparsed, because int() raises on a very long number.
_MAX_PAGE_SIZE_DIGITS = 19


class Pagination(PageNumberPagination):
    page_size = 200
    page_size_query_param = "page_size"
    max_page_size = 1000
    page_size_query_description = f"Results on a page: {page_size} by default, and at most {max_page_size}."
    invalid_page_message = "There is no such page. Pages are numbered from 1, and the last has no `next`."

    def get_page_size(self, request: Request) -> int | None:
        """Refuses a size that is not a positive number. REST framework would silently use the default."""
        size_text = request.query_params.get("page_size")
        if size_text and not _is_positive_number(size_text):
            raise InvalidQueryError({"page_size": [f"Use a whole number from 1 to {self.max_page_size}."]})
        return super().get_page_size(request)


class BoardPagination(Pagination):
    """Describes in the schema the keys `board` and `simulated`, which `ListView.answer_page` adds."""

    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        page_schema = super().get_paginated_response_schema(schema)
        page_schema["properties"] |= {"board": {"type": "string"}, "simulated": {"type": "boolean"}}
        page_schema["required"] += ["board", "simulated"]
        return page_schema


def _is_positive_number(text: str) -> bool:
    is_number = text.isascii() and text.isdigit() and len(text) <= _MAX_PAGE_SIZE_DIGITS
    return is_number and int(text) > 0

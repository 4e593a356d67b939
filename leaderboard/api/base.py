"""Defines the base classes of the API's public, read-only routes, and derives their OpenAPI schema."""

import re
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, cast

from django import forms
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from rest_framework.generics import GenericAPIView
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.response import Response

from leaderboard.api.access import Throttle
from leaderboard.api.fields import ERROR_SERIALIZER
from leaderboard.api.paging import BoardPagination
from leaderboard.models import Board
from leaderboard.queries.filtering import AnyOf, Listing, OneOf, Parameters, TrueOrFalse
from leaderboard.web.view_caching import cached_until_data_changes

# Most views use one of these texts as `board_help`, which describes `?board=` in the schema.
OFFICIAL_BOARD_HELP = "A board's slug: by default `official`."
RUNS_OWN_BOARD_HELP = "A board's slug: by default the run's own."
_RUN_ID_HELP = (
    "A run's id. To read a draft, use `draft:<number>` with its team's API token, or `link:<secret>` with "
    "the secret of its share link and no token."
)


class ReadSchema(AutoSchema):
    """Describes a route's parameters from the form that validates them, so the schema stays true."""

    view: Any

    def get_override_parameters(self) -> list[Any]:
        parameters = []
        if "{run_id}" in self.path:
            parameters.append(OpenApiParameter("run_id", str, "path", description=_RUN_ID_HELP))
        if self.view.board_help:
            parameters.append(OpenApiParameter("board", str, description=self.view.board_help))
        if self.view.parameters_class:
            for name, field in self.view.parameters_class().fields.items():
                parameters.append(_query_parameter(name, field))
        return parameters

    def success_response(self) -> Any:
        """Returns the serializer or the schema of a successful response."""
        return self.view.serializer_class(many=isinstance(self.view, ListView))

    def get_response_serializers(self) -> Any:
        return {
            200: self.success_response(),
            400: OpenApiResponse(ERROR_SERIALIZER, description="A parameter is not valid."),
            404: OpenApiResponse(
                ERROR_SERIALIZER, description="There is no such thing, or it is not public."
            ),
        }

    def get_auth(self) -> list[Any]:
        """Lists no authentication, because anyone may read."""
        return []

    def get_summary(self) -> str:
        """Returns the view's docstring up to its first full stop or colon."""
        return re.split(r"[.:]", self.get_description())[0]

    def get_operation_id(self) -> str:
        """Returns the view's class name, which is therefore public: generated clients name methods by it."""
        return type(self.view).__name__

    def _is_list_view(self, serializer: Any = None) -> bool:
        # Without this override, drf-spectacular would guess from the address whether a view returns a list.
        return isinstance(self.view, ListView)


def _query_parameter(name: str, field: forms.Field) -> OpenApiParameter:
    """Returns the schema's description of the query parameter that a form's field validates."""
    value_type: type = str
    options: dict[str, Any] = {}
    # TrueOrFalse and AnyOf are subclasses of OneOf, so they are tried before it.
    if isinstance(field, TrueOrFalse):
        value_type = bool
    elif isinstance(field, AnyOf):
        options = {"enum": field.values, "many": True, "explode": False}
    elif isinstance(field, OneOf):
        options = {"enum": field.values}
    elif isinstance(field, forms.FloatField):
        value_type = float
    elif isinstance(field, forms.IntegerField):
        value_type = int
    return OpenApiParameter(
        name, value_type, required=field.required, description=str(field.help_text), **options
    )


class AlwaysJson(BaseContentNegotiation):
    """Answers with JSON whatever the Accept header says.

    The cache keeps one response for each address, so every client must be given the same format.
    """

    def select_parser(self, request: Any, parsers: Any) -> Any:
        return None

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        json_renderer = renderers[0]
        return json_renderer, json_renderer.media_type


class ReadView(GenericAPIView[Any]):
    """A public route whose responses are cached. A subclass's docstring is its description in the schema."""

    schema = ReadSchema()
    content_negotiation_class = AlwaysJson
    # This form validates the query string, and the schema lists its fields as the route's parameters.
    parameters_class: ClassVar[type[Parameters] | None] = None
    # A route that takes `?board=` sets this to the schema's description of that parameter.
    board_help = ""

    @classmethod
    def as_view(cls, **options: Any) -> Any:
        return cached_until_data_changes(super().as_view(**options), may_use_cache=Throttle().allow_request)

    @property
    def board_slug(self) -> str | None:
        return self.request.query_params.get("board")

    def answer(self, item: object, board: Board) -> Response:
        """Returns a response with the serialized item. The serializer gets the board in its context."""
        return Response(self.get_serializer(item, context={"board": board}).data)


class ListView(ReadView):
    """A public route that gives a list, a page at a time."""

    pagination_class = BoardPagination

    def filter_and_sort(self, items: Sequence[Any]) -> list[Any]:
        """Returns the items that the query string asks for, in the order that it asks for."""
        listing_class = cast(type[Listing[Any]], self.parameters_class)
        return listing_class.from_query(self.request.query_params).apply(items)

    def answer_page(
        self, items: Sequence[Any], board: Board, add_details: Callable[[list[Any]], Sequence[Any]] = list
    ) -> Response:
        """Returns the requested page of the items, and names the board that they are on.

        `add_details` turns the page's items into what the serializer reads. It gets no other items, so it
        may look up what would be too slow for the whole list.
        """
        page_items = list(self.paginate_queryset(items) or ())
        serializer = self.get_serializer(add_details(page_items), many=True, context={"board": board})
        response = self.get_paginated_response(serializer.data)
        # `results` is moved to the end, so that a person who reads the JSON sees the short keys first.
        results = response.data.pop("results")
        response.data |= {"board": board.slug, "simulated": board.simulated, "results": results}
        return response

"""What the read routes share."""

import re
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, cast

from django import forms
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, inline_serializer
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.response import Response

from leaderboard.api.access import Throttle
from leaderboard.api.paging import BoardPages
from leaderboard.models import Board
from leaderboard.queries.filtering import AnyOf, Listing, OneOf, Parameters, Truth
from leaderboard.web.freshness import versioned

OFFICIAL_BOARD = "A board's slug: by default `official`."
OWN_BOARD = "A board's slug: by default the run's own."
ERROR = inline_serializer(
    "Error", {"detail": serializers.CharField(), "errors": serializers.DictField(required=False)}
)


class ReadSchema(AutoSchema):
    """Describes a route's parameters from its listing, so the two cannot differ."""

    view: Any

    def get_override_parameters(self) -> list[Any]:
        found = (
            [OpenApiParameter("board", str, description=self.view.board_help)] if self.view.board_help else []
        )
        for name, field in self.view.listing().fields.items() if self.view.listing else ():
            options: dict[str, Any] = {}
            if isinstance(field, OneOf) and not isinstance(field, Truth):
                options = {"enum": field.values} | (
                    {"many": True, "explode": False} if isinstance(field, AnyOf) else {}
                )
            kind = bool if isinstance(field, Truth) else float if isinstance(field, forms.FloatField) else str
            found.append(
                OpenApiParameter(
                    name, kind, required=field.required, description=str(field.help_text), **options
                )
            )
        return found

    def answer_shape(self) -> Any:
        return self.view.serializer_class(many=isinstance(self.view, ListView))

    def get_response_serializers(self) -> Any:
        return {
            200: self.answer_shape(),
            400: OpenApiResponse(ERROR, "A parameter is not valid."),
            404: OpenApiResponse(ERROR, "There is no such thing, or it is not public."),
        }

    def get_auth(self) -> list[Any]:
        return []

    def get_summary(self) -> str:
        return re.split(r"[.:]", self.get_description())[0]

    def get_operation_id(self) -> str:
        return type(self.view).__name__

    def _is_list_view(self, serializer: Any = None) -> bool:
        return isinstance(self.view, ListView)


class AlwaysJson(BaseContentNegotiation):
    def select_parser(self, request: Any, parsers: Any) -> Any:
        return None

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class ReadView(GenericAPIView[Any]):
    schema = ReadSchema()
    content_negotiation_class = AlwaysJson
    listing: ClassVar[type[Parameters] | None] = None
    board_help = ""

    @classmethod
    def as_view(cls, **options: Any) -> Any:
        return versioned(super().as_view(**options), admits=Throttle().allow_request)

    @property
    def board_slug(self) -> str | None:
        return self.request.query_params.get("board")

    def answer(self, item: object, board: Board) -> Response:
        return Response(self.get_serializer(item, context={"board": board}).data)


class ListView(ReadView):
    pagination_class = BoardPages

    def narrowed(self, items: Sequence[Any]) -> list[Any]:
        return cast(type[Listing[Any]], self.listing).of(self.request.query_params).apply(items)

    def page(
        self, items: Sequence[Any], board: Board, expand: Callable[[list[Any]], Sequence[Any]] = list
    ) -> Response:
        """`expand` adds what is too slow to look up for items that are not on the page."""
        shown = expand(list(self.paginate_queryset(items) or ()))
        response = self.get_paginated_response(
            self.get_serializer(shown, many=True, context={"board": board}).data
        )
        results = response.data.pop("results")
        response.data |= {"board": board.slug, "simulated": board.simulated, "results": results}
        return response

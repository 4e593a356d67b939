"""Defines the base class of the views that answer with a dataclass, and derives their OpenAPI schema."""

from typing import Any, ClassVar

import msgspec
from drf_spectacular.utils import OpenApiResponse
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response

from leaderboard.api.base import ReadSchema, ReadView
from leaderboard.models import Board
from leaderboard.queries.analysis import (
    breakdowns,
    comparison,
    differing_tests,
    distribution,
    health,
    lenses,
    matrix,
    modules,
    uncertainty,
)
from leaderboard.queries.trajectories import steps

# A dataclass's title in the schema is its name, unless it is listed here. Titles are public, because client
# generators name their classes after them. So when you rename a released dataclass, list it here with its old
# name as the title.
_SCHEMA_TITLES: dict[type, str] = {
    breakdowns.GroupFigures: "Group",
    breakdowns.RowAtRelease: "Release",
    breakdowns.RowBreakdown: "RowGroups",
    comparison.ComparisonSide: "Side",
    comparison.PassRateDifference: "Difference",
    comparison.TaskComparison: "TaskPair",
    differing_tests.DifferingTests: "TestsApart",
    distribution.ScoreCurve: "Spread",
    health.IgnoredTests: "Ignored",
    lenses.OfferedRule: "WeightRule",
    lenses.RescoredBoard: "LensView",
    lenses.RescoredTask: "Rescored",
    lenses.SetAsideRow: "SetAside",
    matrix.ScoreFigures: "Headlines",
    matrix.RowLabel: "Who",
    modules.UnpassedModule: "Module",
    steps.ShownAction: "Action",
    steps.ShownStep: "Step",
    uncertainty.RowUncertainty: "Certainty",
}


class DataclassSchema(ReadSchema):
    """Describes a route's answer from the dataclass that its view names as `answer_type`."""

    def success_response(self) -> Any:
        schema = schema_of(self.view.answer_type)
        schema["properties"] |= {"board": {"type": "string"}, "simulated": {"type": "boolean"}}
        return OpenApiResponse(response=schema, description=schema.get("description", ""))


def schema_of(answer_type: type) -> dict[str, Any]:
    """Returns the OpenAPI schema of a dataclass."""
    [root], definitions = msgspec.json.schema_components([answer_type], ref_template="{name}")
    for dataclass_type, title in _SCHEMA_TITLES.items():
        if dataclass_type.__name__ in definitions:
            definitions[dataclass_type.__name__]["title"] = title
    return _to_openapi(root, definitions)


def _to_openapi(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Converts JSON Schema to the dialect of OpenAPI 3.0, and replaces each reference by its definition."""
    if "$ref" in schema:
        return _to_openapi(definitions[schema["$ref"]], definitions)
    if "anyOf" in schema:
        # The only unions in these dataclasses are `X | None`, which OpenAPI 3.0 writes as a nullable X.
        [non_null_schema] = [option for option in schema["anyOf"] if option != {"type": "null"}]
        return _to_openapi(non_null_schema, definitions) | {"nullable": True}

    converted = dict(schema)
    # OpenAPI 3.0 does not allow an empty list of required properties.
    if converted.get("required") == []:
        del converted["required"]
    for keyword in ("items", "additionalProperties"):
        if keyword in schema:
            converted[keyword] = _to_openapi(schema[keyword], definitions)
    if "properties" in schema:
        converted["properties"] = {
            name: _to_openapi(property_schema, definitions)
            for name, property_schema in schema["properties"].items()
        }
    return converted


class _QuickJSONRenderer(JSONRenderer):
    """Encodes with msgspec, which is several times quicker on an answer with a number for each result."""

    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None
    ) -> bytes:
        # msgspec refuses subclasses of `str`, such as REST framework's error messages. The hook turns them
        # into plain text.
        content = msgspec.json.encode(data, enc_hook=str.__str__)
        # REST framework escapes these two line separators on every other route, as some readers split there.
        return content.replace("\u2028".encode(), rb"\u2028").replace("\u2029".encode(), rb"\u2029")


class DataclassView(ReadView):
    """A view whose JSON has the keys `board` and `simulated`, and then the fields of a dataclass."""

    schema = DataclassSchema()
    renderer_classes = [_QuickJSONRenderer]
    answer_type: ClassVar[type]

    def answer(self, item: object, board: Board) -> Response:
        return Response({"board": board.slug, "simulated": board.simulated, **vars(item)})

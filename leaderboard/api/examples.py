"""Gives each required parameter in the schema an example, so that the API docs' Execute button works."""

from typing import Any

from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.models.boards import OFFICIAL
from leaderboard.models.lenses import LISTED_LENS_SLUG
from leaderboard.queries.examples import Examples, site_examples

STAND_IN_NOTE = "The example is only a stand-in, because the site has nothing public to put here."
_STAND_INS_BY_TYPE: dict[str, str | int] = {"integer": 1, "string": "example"}


class SchemaWithExamples(SpectacularAPIView):
    """Serves the OpenAPI schema. Its examples are read at each request, since any run can be withdrawn."""

    @extend_schema(exclude=True)
    def get(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        response: Response = super().get(request, *args, **kwargs)  # type: ignore[no-untyped-call]
        examples = _examples_by_parameter_or_path_segment(site_examples())
        for path, operations in response.data["paths"].items():
            for operation in operations.values():
                for parameter in operation.get("parameters", ()):
                    if parameter.get("required") and "example" not in parameter:
                        _add_example(parameter, path, examples)
        return response


def _examples_by_parameter_or_path_segment(examples: Examples) -> dict[str, str | int | None]:
    """Returns the example values, each under the name of its parameter.

    A name such as `slug` means different things in different routes. Such an example is therefore under the
    part of the path that comes before the parameter: `boards`, for `boards/{slug}`.
    """
    return {
        "run_id": examples.run,
        "task_id": examples.task,
        # `a` and `b` are the two runs of a comparison.
        "a": examples.run,
        "b": examples.other_run,
        "signal": "probes",
        "boards": OFFICIAL,
        "configurations": examples.configuration,
        "history": examples.event_with_tests,
        "lenses": LISTED_LENS_SLUG,
        "snapshots": examples.snapshot,
        "test": examples.test,
    }


def _add_example(parameter: dict[str, Any], path: str, examples: dict[str, str | int | None]) -> None:
    name = parameter["name"]
    path_before = path.partition(f"/{{{name}}}")[0]
    segment_before = path_before.rstrip("/").rpartition("/")[2]
    example = examples.get(name) or examples.get(segment_before)
    if example is None:
        # A made-up value still lets a reader send the request, and the response says what is missing.
        example = _STAND_INS_BY_TYPE.get(parameter["schema"].get("type"))
        parameter["description"] = f"{parameter.get('description', '')} {STAND_IN_NOTE}".strip()
    parameter["example"] = example

"""Lists the public routes, for tests that visit them all."""

from django.urls import URLResolver, get_resolver, reverse
from django.utils.http import urlencode

from tests.support import files
from tests.support.real import GRON

ANALYSES = ("distribution", "heatmap", "breakdowns", "uncertainty", "health", "lenses")
# These routes answer only for a run that has a trajectory.
TRAJECTORIES = dict.fromkeys(("trajectory", "api:trajectory"), "run task")
# This maps the name of each route that shows a board's data to the arguments in its path.
READS = TRAJECTORIES | {
    "home": "",
    "board": "board",
    "board-csv": "board",
    "board-markdown": "board",
    "board-latex": "board",
    "board-results-csv": "board",
    "board-json": "board",
    "configuration": "configuration",
    "run": "run",
    **dict.fromkeys(("run-behaviour", "api:run-behaviour", "run-commands", "api:run-commands"), "run"),
    **dict.fromkeys(("run-signal", "api:run-signal"), "run signal"),
    **dict.fromkeys(("behaviour", "api:behaviour"), "board"),
    "run-zip": "run",
    "run-tests-csv": "run",
    "scoring:verification": "run",
    "scoring:api-verification": "run",
    "scoring:api-challenges": "run task",
    "scoring:replay": "run task",
    "scoring:api-replay": "run task",
    "result": "run task",
    "outcome": "run task",
    "tasks": "",
    "task": "task",
    "task-test": "task",
    **dict.fromkeys(ANALYSES, "board"),
    **dict.fromkeys((f"api:{name}" for name in ANALYSES), "board"),
    "lens": "board lens",
    "api:lens": "board lens",
    "compare": "",
    "api:compare": "",
    "api:compare-tests": "task",
    "api:rollouts": "configuration",
    "api:task-health": "task",
    "badge": "run",
    "api:board": "board",
    "api:standings": "board",
    "selection": "board",
    "selection-markdown": "board",
    "selection-latex": "board",
    "api:selection": "board",
    "api:configurations": "",
    "api:configuration": "configuration",
    "api:runs": "",
    "api:run": "run",
    "api:run-results": "run",
    "api:result": "run task",
    "api:result-tests": "run task",
    "api:outcome": "run task",
    "api:failures": "run task",
    "api:tasks": "",
    "api:task": "task",
    "api:task-results": "task",
    "api:task-tests": "task",
}
# These routes answer the public only for a run whose solutions an admin has opened.
SOLUTIONS = ("solution", "api:solution")
# These routes take no arguments and belong to no board.
GENERAL = [
    "about",
    "healthz",
    "api:index",
    "api:boards",
    "api:schema",
    "api:docs",
    "history",
    "api:history",
    "snapshots",
    "api:snapshots",
    "feed",
]


def address(name, run="run", board="official", task=GRON):
    """Returns the route's URL. Its query string has every parameter that any of the routes needs."""
    values = {
        "run": run,
        "configuration": run,
        "board": board,
        "task": task,
        "lens": "listed",
        "signal": "probes",
    }
    argument_names = ("run task" if name in SOLUTIONS else READS.get(name, "")).split()
    path = reverse(name, args=[values[argument] for argument in argument_names])
    query = {"board": board, "name": files.counted(task)[0], "a": run, "b": run}
    return f"{path}?{urlencode(query)}"


def route_names():
    """Yields the name of every route of the site, with its namespace."""
    return _names_in(get_resolver().url_patterns, prefix="")


def _names_in(patterns, prefix):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            inner_prefix = f"{pattern.namespace}:" if pattern.namespace else prefix
            yield from _names_in(pattern.url_patterns, inner_prefix)
        else:
            yield f"{prefix}{pattern.name}"


def with_nulls(node):
    """Returns the API's schema with OpenAPI 3.0's `nullable` written as JSON Schema has it."""
    if isinstance(node, list):
        return list(map(with_nulls, node))
    if not isinstance(node, dict):
        return node
    plain = {key: with_nulls(value) for key, value in node.items()}
    return {"anyOf": [plain, {"type": "null"}]} if node.get("nullable") is True else plain

"""Lists an image's Python modules when the image is prepared, and keeps the list in a Docker label.

The audit reads the list, to notice a file of a solution's that could replace one of those modules.
"""

import inspect

import msgspec

from leaderboard.core.names import one_line
from scoring.sandbox.container import Container
from scoring.sandbox.engine import Engine, EngineError, reporting_engine_faults
from scoring.sandbox.in_container import list_modules

MODULES_LABEL = "programbench-leaderboard.modules"

_LISTING_TIMEOUT_SECONDS = 300
_MAX_OUTPUT_LENGTH_IN_ERROR = 300


class ImageModules(msgspec.Struct, frozen=True, kw_only=True):
    """The modules that a file in the workspace could replace.

    The labels of existing images hold these fields, so their stored names must not change.
    """

    # pytest imports these every time, or tries to. A module inside a plugin's package or a namespace package
    # is listed by its dotted name, such as `libtmux.pytest_plugin`. Any other package is listed only by its
    # top-level name, so there is `json` but no `json.decoder`.
    imported_by_pytest: frozenset[str] = msgspec.field(name="loaded")
    # These top-level modules are imported only if a test asks for them.
    installed: frozenset[str]


def modules_label(container: Container) -> dict[str, str]:
    """Lists the container's Python modules, and returns them as a Docker label for an image saved from it.

    Call it only if no submitted code has run in the container, because such code could falsify the list.
    """
    # A login shell finds the same Python as the tests do.
    command = ["bash", "-lc", 'python3 -B -c "$1"', "bash", inspect.getsource(list_modules)]
    result = container.run(command, timeout=_LISTING_TIMEOUT_SECONDS)
    _, prefix, answer = result.output.partition(f"\n{list_modules.ANSWER_PREFIX}")
    if not prefix:
        end_of_output = one_line(result.output)[-_MAX_OUTPUT_LENGTH_IN_ERROR:]
        raise EngineError(f"The image's Python modules could not be listed: {end_of_output}")
    return {MODULES_LABEL: answer.splitlines()[0]}


def modules_of(engine: Engine, prepared_image: str) -> ImageModules:
    with reporting_engine_faults("looking at an image"):
        labels = engine.api.inspect_image(prepared_image)["Config"]["Labels"]
    return msgspec.json.decode(labels[MODULES_LABEL], type=ImageModules)

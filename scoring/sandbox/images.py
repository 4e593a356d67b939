"""Names, pulls and builds the images of tasks."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from scoring.sandbox.engine import (
    Engine,
    EngineError,
    RateLimitError,
    docker_failure,
    reporting_engine_faults,
)
from scoring.sandbox.watcher import Watcher

# `site_image_name` is given this `kind` for an image that holds a built solution or original program.
BUILD_KIND = "built"

_NAMESPACE = "programbench-leaderboard"
_TAG_LENGTH = 24
# `docker build` prints such lines after each step that made a layer. The pattern captures the layer's id.
_FINISHED_LAYER = re.compile(r"intermediate container \w+\n ---> (\w+)\n")


def site_image_name(engine: Engine, kind: str, *inputs: object) -> str:
    """Returns the name of an image that this site makes. The same inputs always give the same name.

    `kind` is "task", "prepared" or BUILD_KIND. `inputs` are the values that decide what the image holds, such
    as its base image and the packages that are added to it.

    An upgraded site finds its images by these names, so the way the names are made must not change.
    """
    digest = hashlib.sha256(repr((engine.site_identity, inputs)).encode()).hexdigest()
    return f"{_NAMESPACE}/{kind}:{digest[:_TAG_LENGTH]}"


def is_build_image(name: str) -> bool:
    """Returns whether the image of this name holds a built solution or original program."""
    return name.startswith(f"{_NAMESPACE}/{BUILD_KIND}:")


def pull(engine: Engine, name: str, *, platform: str | None, watcher: Watcher) -> None:
    try:
        with reporting_engine_faults(f"pulling the image {name}"):
            messages = engine.api.pull(name, stream=True, decode=True, platform=platform)
            for text in _printed_text(messages, f"pulling {name}", watcher):
                watcher.show_output(text)
    except RateLimitError:
        raise
    except EngineError as error:
        raise EngineError(
            f"{error} Let the engine reach its registry, or load the image with `docker load`."
        ) from None


def build(engine: Engine, name: str, *, context_archive: Path, base_image: str, watcher: Watcher) -> None:
    """Builds an image from an admin's Dockerfile. It may use the network, since no submitted code runs."""
    with context_archive.open("rb") as file, reporting_engine_faults("building the task's image"):
        messages = engine.api.build(
            fileobj=file,
            custom_context=True,
            encoding="gzip",
            tag=name,
            buildargs={"BASE_IMAGE": base_image} if base_image else {},
            labels=engine.labels(outlives_job=True),
            forcerm=True,
            rm=True,
            decode=True,
        )
        activity = "building the task's image (LEADERBOARD_EVAL_BASE_IMAGE sets its base)"
        build_log: list[str] = []
        try:
            for text in _printed_text(messages, activity, watcher):
                build_log.append(text)
                watcher.show_output(text)
        except EngineError:
            # A sweep finds images by their labels, which Docker adds in the last step. The layers of a build
            # that failed have none, so they are removed here.
            layer_ids = _FINISHED_LAYER.findall("".join(build_log))
            if layer_ids:
                # Removing the last layer removes the unnamed layers under it too.
                engine.remove_image(layer_ids[-1])
            raise


def _printed_text(messages: Iterable[dict[str, Any]], activity: str, watcher: Watcher) -> Iterator[str]:
    """Yields the text in the engine's progress messages, and raises at the first that reports an error."""
    for message in messages:
        if "error" in message:
            raise docker_failure(activity, message["error"])
        if message.get("stream"):
            yield message["stream"]
        watcher.raise_if_cancelled()

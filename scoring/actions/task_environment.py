"""A task's test archives and its image. Whatever is missing is found out before anything is built."""

from pathlib import Path

from django.conf import settings
from django.utils import timezone

from leaderboard.core.display import first_few, shortened, size
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import one_line
from leaderboard.core.suite import Suite
from leaderboard.formats.task_files import CONTEXT, Recipe, archive_name
from leaderboard.models import Task, blobs
from scoring.models import KeptImage
from scoring.sandbox import images
from scoring.sandbox.box import Watcher
from scoring.sandbox.engine import Engine, EngineError
from scoring.sandbox.limits import SandboxLimits

_OFFICIAL_TAG = "task_cleanroom_v6"


def archives_for(task: Task, suite: Suite, recipe: Recipe, scratch: Path) -> Path:
    """The folder that holds tests/<branch>.tar.gz."""
    stored = {name: blob for name, blob in blobs.files_in(recipe.files_blob).items() if name != CONTEXT}
    for name, blob in stored.items():
        blobs.write_to(blob.digest, scratch / name)
    # The name of an own task is never sent to the official data set.
    folder = _official_archives(task.id) if task.official and not stored else scratch
    branches = sorted(suite.branches - suite.ignored_branches)
    if missing := [
        branch for branch in branches if not folder or not (folder / archive_name(branch)).is_file()
    ]:
        advice = (
            "Check PROGRAMBENCH_BLOB_DIR"
            if task.official
            else "Put it in the task's tests/ and run load_tasks"
        )
        raise LeaderboardError(
            f"{task.id} has no test archive for the branch {first_few(missing)}. {advice}, then retry."
        )
    if not branches or folder is None:
        raise LeaderboardError(f"{task.id} has no test branches.")
    return folder


def _official_archives(task: str) -> Path | None:
    from programbench.utils.blob_store import get_blob_dir

    try:
        folder: Path | None = get_blob_dir(task)
    except Exception as error:
        # The hub's client raises many kinds of error.
        raise EngineError(
            f"The test archives could not be downloaded ({shortened(one_line(str(error)), 200)}). "
            "Give the worker the network, or set PROGRAMBENCH_BLOB_DIR to a copy."
        ) from None
    return folder


def image_for(
    task: Task, recipe: Recipe, engine: Engine, limits: SandboxLimits, scratch: Path, watcher: Watcher
) -> tuple[str, str]:
    """The task's own image, and the one made from it in which solutions run."""
    _make_room(engine)
    if context := blobs.files_in(recipe.files_blob).get(CONTEXT):
        base = settings.LEADERBOARD_EVAL_BASE_IMAGE
        name = images.own_name(engine, "task", context.digest, base)
        if not engine.image_id(name):
            watcher.stage("Building the task's image")
            images.build(engine, name, blobs.write_to(context.digest, scratch / CONTEXT), base, watcher)
            _keep(engine, name)
    elif not engine.image_id(name := recipe.image or _official_image(task.id)):
        if not (recipe.image or task.official):
            raise LeaderboardError(
                f"{task.id} has no image. Give it a Dockerfile, or an `image` in task.yaml."
            )
        watcher.stage("Pulling the task's image")
        images.pull(engine, name, None if recipe.image else "linux/amd64", watcher)
        _keep(engine, name)
    packages = settings.LEADERBOARD_EVAL_PACKAGES
    prepared = images.own_name(engine, "prepared", engine.image_id(name), packages)
    if not engine.image_id(prepared):
        watcher.stage("Adding the test packages")
        images.prepare(
            engine, name, prepared, packages, settings.LEADERBOARD_EVAL_WHEELS, scratch, limits, watcher
        )
    _keep(engine, prepared)
    # Later than the image that builds on it, which has to be evicted first.
    KeptImage.objects.filter(engine=engine.info["ID"], name=name).update(used=timezone.now())
    return name, prepared


def _official_image(task: str) -> str:
    from programbench.constants import image_name_from_instance_id

    return f"{image_name_from_instance_id(task)}:{_OFFICIAL_TAG}"


def _keep(engine: Engine, name: str) -> None:
    KeptImage.objects.update_or_create(engine=engine.info["ID"], name=name, defaults={"used": timezone.now()})


def _make_room(engine: Engine) -> None:
    """Evicts our own images, the least recently used first."""
    wanted = settings.LEADERBOARD_EVAL_FREE_BYTES
    ours = iter(KeptImage.objects.filter(engine=engine.info["ID"]).order_by("used"))
    while (free := engine.free_bytes()) is not None and free < wanted:
        if (image := next(ours, None)) is None:
            raise EngineError(
                f"The Docker engine's disk has {size(free)} free, under the {size(wanted)} of "
                "LEADERBOARD_EVAL_FREE_BYTES. Free some space, then retry."
            )
        if engine.remove_image(image.name):
            image.delete()

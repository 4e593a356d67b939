"""Makes sure that the engine has a task's images, and evicts old ones when its disk is nearly full."""

from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone
from programbench.constants import image_name_from_instance_id

from leaderboard.core.display import size
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.task_files import BUILD_CONTEXT_FILE, Recipe
from leaderboard.models import Task, blobs
from scoring.models import KeptImage
from scoring.sandbox import images
from scoring.sandbox.engine import Engine, EngineError
from scoring.sandbox.image_modules import MODULES_LABEL
from scoring.sandbox.limits import SandboxLimits
from scoring.sandbox.prepared_images import prepare_image
from scoring.sandbox.watcher import Watcher

_OFFICIAL_TAG = "task_cleanroom_v6"
_OFFICIAL_PLATFORM = "linux/amd64"


class TaskImages(NamedTuple):
    # The task names this image, or its Dockerfile builds it.
    original: str
    # Solutions run in this image, which is the original with the test packages added.
    prepared: str


def ensure_images(
    task: Task, recipe: Recipe, *, engine: Engine, limits: SandboxLimits, scratch: Path, watcher: Watcher
) -> TaskImages:
    """Returns the names of the task's images, after building or pulling any that the engine lacks."""
    _evict_images_until_disk_has_room(engine)
    build_context = blobs.files_in(recipe.files_blob).get(BUILD_CONTEXT_FILE)
    if build_context:
        original = _ensure_built(build_context.digest, engine, scratch, watcher)
    else:
        original = _ensure_pulled(task, recipe, engine, watcher)

    packages = settings.LEADERBOARD_EVAL_PACKAGES
    # The label is part of the name, so that an image from a release that gave none is prepared again.
    prepared = images.site_image_name(engine, "prepared", engine.image_id(original), packages, MODULES_LABEL)
    if not engine.image_id(prepared):
        watcher.show_stage("Adding the test packages")
        prepare_image(
            engine,
            task_image=original,
            prepared_image=prepared,
            packages=packages,
            local_wheels=settings.LEADERBOARD_EVAL_WHEELS,
            scratch=scratch,
            limits=limits,
            watcher=watcher,
        )
    record_as_evictable(engine, prepared)
    # The original is marked as used last, because it can be evicted only after the image that builds on it.
    # An update creates no KeptImage, so an image that someone else put on the engine is never evicted.
    KeptImage.objects.filter(engine=engine.info["ID"], name=original).update(used=timezone.now())
    return TaskImages(original=original, prepared=prepared)


def _ensure_built(context_digest: str, engine: Engine, scratch: Path, watcher: Watcher) -> str:
    """Returns the name of the image that the task's Dockerfile builds."""
    base_image = settings.LEADERBOARD_EVAL_BASE_IMAGE
    name = images.site_image_name(engine, "task", context_digest, base_image)
    if not engine.image_id(name):
        watcher.show_stage("Building the task's image")
        context_archive = blobs.write_to(context_digest, scratch / BUILD_CONTEXT_FILE)
        images.build(engine, name, context_archive=context_archive, base_image=base_image, watcher=watcher)
        record_as_evictable(engine, name)
    return name


def _ensure_pulled(task: Task, recipe: Recipe, engine: Engine, watcher: Watcher) -> str:
    """Returns the name of the image that task.yaml names, or else of the task's official image."""
    name = recipe.image or f"{image_name_from_instance_id(task.id)}:{_OFFICIAL_TAG}"
    if engine.image_id(name):
        return name
    if not recipe.image and not task.official:
        raise LeaderboardError(f"{task.id} has no image. Give it a Dockerfile, or an `image` in task.yaml.")
    watcher.show_stage("Pulling the task's image")
    images.pull(engine, name, platform=None if recipe.image else _OFFICIAL_PLATFORM, watcher=watcher)
    record_as_evictable(engine, name)
    return name


def record_as_evictable(engine: Engine, name: str) -> None:
    """Records that this site may evict the image, and that it was used just now."""
    KeptImage.objects.update_or_create(engine=engine.info["ID"], name=name, defaults={"used": timezone.now()})


def _evict_images_until_disk_has_room(engine: Engine) -> None:
    """Evicts this site's images, the least recently used first. Raises if that does not free enough."""
    required_bytes = settings.LEADERBOARD_EVAL_FREE_BYTES
    evictable_images = list(KeptImage.objects.filter(engine=engine.info["ID"]).order_by("used"))
    free_bytes = engine.free_bytes()
    while free_bytes is not None and free_bytes < required_bytes:
        if not evictable_images:
            raise EngineError(
                f"The Docker engine's disk has {size(free_bytes)} free, under the {size(required_bytes)} of "
                "LEADERBOARD_EVAL_FREE_BYTES. Free some space, then retry."
            )
        image = evictable_images.pop(0)
        if engine.remove_image(image.name):
            image.delete()
        free_bytes = engine.free_bytes()

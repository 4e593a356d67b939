"""Records the images that this site has put on an engine, and evicts them when its disk is nearly full."""

from django.conf import settings
from django.utils import timezone

from leaderboard.core.display import size
from scoring.models import KeptImage
from scoring.sandbox.engine import DERIVED_IDENTITY_PREFIX, Engine, EngineError
from scoring.sandbox.free_space import latest_free_space, measure_free_bytes
from scoring.sandbox.images import is_build_image
from scoring.sandbox.limits import SandboxLimits
from scoring.sandbox.watcher import Watcher

# Measuring the disk's free space is slow, because it starts a container. So a job that needs no new image may
# rely on an earlier measurement, up to this age.
_TRUSTED_MEASUREMENT_SECONDS = 300


def record_as_evictable(engine: Engine, name: str) -> None:
    """Records that this site may evict the image, and that it was used just now."""
    KeptImage.objects.update_or_create(engine=engine.identity, name=name, defaults={"used": timezone.now()})


def mark_as_used(engine: Engine, name: str) -> None:
    """Notes that the image was used just now, but only if this site may already evict it.

    An image that someone else put on the engine gets no record, and so is never evicted.
    """
    KeptImage.objects.filter(engine=engine.identity, name=name).update(used=timezone.now())


def disk_had_room_recently(engine: Engine) -> bool:
    free_space = latest_free_space(engine)
    if free_space is None or free_space.age_seconds > _TRUSTED_MEASUREMENT_SECONDS:
        return False
    return free_space.free_bytes >= settings.LEADERBOARD_EVAL_FREE_BYTES


def make_room(engine: Engine, *, task_image: str, limits: SandboxLimits, watcher: Watcher) -> None:
    """Evicts this site's images, the least recently used first, until LEADERBOARD_EVAL_FREE_BYTES are free.

    It raises if evicting all of them is not enough. Measuring the free space takes a container, so one image
    is kept to start that container from. This is `task_image` or, if the engine lacks it, the most recently
    used image that holds no built program. Without either, nothing is measured or evicted.
    """
    _adopt_records_under_changing_ids(engine)
    kept_images = list(KeptImage.objects.filter(engine=engine.identity).order_by("used"))
    # Free space is measured by running `df` in a container. An image that holds a built solution is not
    # trusted for that, because the solution could have replaced `df`.
    trusted_names = [image.name for image in kept_images if not is_build_image(image.name)]
    candidates = [task_image, *reversed(trusted_names)]
    measuring_image = next((name for name in candidates if engine.image_id(name)), None)
    if measuring_image is None:
        return
    evictable_images = [image for image in kept_images if image.name != measuring_image]
    required_bytes = settings.LEADERBOARD_EVAL_FREE_BYTES
    free_bytes = measure_free_bytes(engine, measuring_image, limits=limits, watcher=watcher)
    while free_bytes is not None and free_bytes < required_bytes:
        if not evictable_images:
            raise EngineError(
                f"The Docker engine's disk has {size(free_bytes)} free, under the {size(required_bytes)} of "
                "LEADERBOARD_EVAL_FREE_BYTES. Free some space, then retry."
            )
        image = evictable_images.pop(0)
        if engine.remove_image(image.name):
            image.delete()
            free_bytes = measure_free_bytes(engine, measuring_image, limits=limits, watcher=watcher)


def _adopt_records_under_changing_ids(engine: Engine) -> None:
    """Lets this site evict the images that an earlier release put on an engine whose id keeps changing.

    Podman reports a new engine id each time that it is asked, so the KeptImage rows that an earlier release
    stored under those ids match no engine. `Engine.identity` now gives Podman a lasting id, derived from its
    host's name and its data folder. If the engine has an image that an old row names, the image gets a new
    row under the lasting id. The old row stays, because it may belong to another worker's Docker engine.
    """
    if not engine.identity.startswith(DERIVED_IDENTITY_PREFIX):
        return
    recorded_names = KeptImage.objects.filter(engine=engine.identity).values("name")
    old_records = KeptImage.objects.exclude(engine__startswith=DERIVED_IDENTITY_PREFIX)
    # Later records overwrite earlier ones, so each name maps to its latest use.
    last_use_by_name = dict(
        old_records.exclude(name__in=recorded_names).order_by("used").values_list("name", "used")
    )
    for name, last_use in last_use_by_name.items():
        if engine.image_id(name):
            KeptImage.objects.get_or_create(engine=engine.identity, name=name, defaults={"used": last_use})

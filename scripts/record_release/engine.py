"""The Docker engine on which a recording's evaluations run."""

import os
from contextlib import closing, suppress
from uuid import UUID

import docker

from scripts.record_release import database
from scripts.record_release.site import SiteError


def engine_settings():
    """Returns the settings with which a site evaluates on the engine that `.ci/engine` starts."""
    if not all(os.environ.get(name) for name in ("DOCKER_HOST", "TEST_BASE_IMAGE", "TEST_WHEELS")):
        raise SiteError('Recording needs a Docker engine. Start one with: eval "$(.ci/engine FOLDER)"')
    return {
        "DOCKER_HOST": os.environ["DOCKER_HOST"],
        "LEADERBOARD_EVAL_BASE_IMAGE": os.environ["TEST_BASE_IMAGE"],
        "LEADERBOARD_EVAL_WHEELS": os.environ["TEST_WHEELS"],
        "LEADERBOARD_EVAL_PACKAGES": "pytest",
        "LEADERBOARD_EVAL_FREE_BYTES": "1G",
    }


def remove_images(home):
    """Removes the images that the site made for its evaluations, challenges and feedback."""
    [identity] = database.values(home, "SELECT identity FROM leaderboard_sitestate")
    with closing(docker.from_env()) as engine:
        images = engine.images.list(filters={"label": f"programbench-leaderboard.site={UUID(identity)}"})
        # An image builds on earlier ones, so the newest goes first.
        for image in sorted(images, key=lambda image: image.attrs["Created"], reverse=True):
            with suppress(docker.errors.NotFound):
                engine.images.remove(image.id, force=True)

"""The Docker engine on which a recording's evaluations run."""

import os
from contextlib import closing, suppress

import docker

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


def remove_images(api):
    """Removes the images that the site made for its evaluations."""
    environments = []
    for evaluation in api.get_json("/api/v1/evaluations/")["results"]:
        for task in api.get_json(f"/api/v1/evaluations/{evaluation['id']}/")["tasks"]:
            if task["environment"]:
                environments.append(task["environment"])
    with closing(docker.from_env()) as engine:
        # A prepared image builds on its task's image, so it has to go first.
        for key in ("prepared_image_digest", "image_digest"):
            for environment in environments:
                with suppress(docker.errors.NotFound):
                    engine.images.remove(environment[key])

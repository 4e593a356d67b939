"""Builds solutions to the example tasks, and finds what a site has left on the Docker engine."""

import shutil

import docker

from leaderboard.formats import task_files
from scoring.actions import example
from scoring.sandbox.engine import LEASE_LABEL, SITE_LABEL
from tests.support import files

RPN = "example__rpn.1"
ROMAN = "example__roman.1"
WRAP = "example__wrap.1"

CORRECT = example.FOLDER / "solutions/correct"
# This program fails every test of every task.
WRONG = "#!/bin/sh\necho wrong\n"
# This command builds the correct solution to RPN.
BUILD = "install rpn.sh executable"


def copy_tasks_without_originals(folder):
    """Copies the example tasks to a new folder. Without a control and a replay, they evaluate faster."""
    ignore_originals = shutil.ignore_patterns(task_files.REFERENCE_FOLDER)
    return shutil.copytree(example.FOLDER / "tasks", folder, ignore=ignore_originals)


def solution(run, task=RPN, build=None, extra=None):
    """Adds the correct solution of a task to the run folder, and returns that folder.

    `build` replaces the commands in its compile.sh, and `extra` maps further file names to their content.
    """
    source = run.with_name(f"{run.name}-source") / task
    shutil.copytree(CORRECT / task, source, dirs_exist_ok=True)
    if build is not None:
        files.write(source / "compile.sh", f"#!/bin/bash\n{build}\n")
    for name, content in (extra or {}).items():
        files.write(source / name, content)
    task_files.write_tar_gz(task_files.paths_by_name(source), run / task / "submission.tar.gz")
    return files.run_folder(run)


def _made_by(site_identity):
    return {"label": f"{SITE_LABEL}={site_identity}"}


def leftovers(site_identity):
    """Returns the site's containers, and those of its images that were meant to live for one job."""
    with docker.from_env().api as api:
        containers = api.containers(all=True, filters=_made_by(site_identity))
        images = api.images(filters=_made_by(site_identity))
    return containers + [image for image in images if image["Labels"].get(LEASE_LABEL)]


def remove_images(site_identity):
    """Removes all of the site's images, the newest first, because an image cannot go before its children."""
    with docker.from_env().api as api:
        while images := api.images(filters=_made_by(site_identity)):
            newest = max(images, key=lambda image: (image["Created"], image["Size"]))
            api.remove_image(newest["Id"], force=True)

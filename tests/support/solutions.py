"""Solutions to the example pack's tasks, and a look at the engine."""

import shutil

import docker

from leaderboard.formats import task_files
from scoring.actions import example
from scoring.sandbox.engine import LEASE, SITE
from tests.support import files

RPN, ROMAN, WRAP = "example__rpn.1", "example__roman.1", "example__wrap.1"
CORRECT = example.FOLDER / "solutions/correct"
WRONG = "#!/bin/sh\necho wrong\n"
BUILD = "install rpn.sh executable"


def solution(run, task=RPN, build=None, extra=None):
    """The correct one, with another compile.sh and other files if given."""
    source = run.with_name(f"{run.name}-source") / task
    shutil.copytree(CORRECT / task, source, dirs_exist_ok=True)
    if build is not None:
        files.write(source / "compile.sh", f"#!/bin/bash\n{build}\n")
    for name, content in (extra or {}).items():
        files.write(source / name, content)
    task_files.pack(task_files.contents(source), run / task / "submission.tar.gz")
    return files.run_folder(run)


def leftovers(site_identity):
    """This site's containers, and its images that were meant to live for one job."""
    with docker.from_env().api as api:
        ours = {"label": f"{SITE}={site_identity}"}
        return api.containers(all=True, filters=ours) + [
            i for i in api.images(filters=ours) if i["Labels"].get(LEASE)
        ]


def remove_images(site_identity):
    with docker.from_env().api as api:
        while images := api.images(filters={"label": f"{SITE}={site_identity}"}):
            api.remove_image(
                max(images, key=lambda image: (image["Created"], image["Size"]))["Id"], force=True
            )

"""Builds a program once, and keeps its image for later jobs until the engine's disk needs the room."""

from importlib.metadata import version

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import one_line
from scoring.actions.kept_images import record_as_evictable
from scoring.actions.task_sandbox import Program, TaskSandbox, sha256_of
from scoring.sandbox.container import Container
from scoring.sandbox.images import BUILD_KIND, site_image_name

_MAX_BUILD_OUTPUT_LENGTH_IN_ERROR = 300


def find_kept_build(sandbox: TaskSandbox, *, archive_sha256: str, clean_hashes: list[str]) -> str | None:
    """Returns the name of the image that holds an earlier build of this archive, or None if there is none.

    `clean_hashes` are the hashes of the files that are deleted before a build. An earlier build is reused
    only if it had the same `clean_hashes`.
    """
    name = _image_name(sandbox, archive_sha256, clean_hashes)
    if not sandbox.engine.image_id(name):
        return None
    record_as_evictable(sandbox.engine, name)
    return name


def ensure_kept_build(sandbox: TaskSandbox, program: Program, *, label: str) -> str:
    """Returns the name of the program's built image, and builds it unless an earlier job has.

    `label` is what progress and error messages call the program, such as "The solution".
    """
    archive_sha256 = sha256_of(program.archive)
    kept_image = find_kept_build(sandbox, archive_sha256=archive_sha256, clean_hashes=program.clean_hashes)
    if kept_image:
        return kept_image
    result = sandbox.build(program, label=label)
    if result.built_image is None:
        output = one_line(result.eval_json["error_details"] or "")[-_MAX_BUILD_OUTPUT_LENGTH_IN_ERROR:]
        error_code = result.eval_json["error_code"]
        raise LeaderboardError(f"{label} does not build here ({error_code}). {output}".strip())
    name = _image_name(sandbox, archive_sha256, program.clean_hashes)
    # Only an image with a KeptImage row is ever evicted. The row is written before the image is made, so that
    # a crash in between cannot leave an image that stays for good.
    record_as_evictable(sandbox.engine, name)
    _keep_as(name, result.built_image, sandbox)
    return name


def _image_name(sandbox: TaskSandbox, archive_sha256: str, clean_hashes: list[str]) -> str:
    inputs = (sandbox.images.prepared, archive_sha256, clean_hashes, version("programbench"))
    return site_image_name(sandbox.engine, BUILD_KIND, *inputs)


def _keep_as(name: str, built_image: str, sandbox: TaskSandbox) -> None:
    """Saves a build as an image that outlives its job.

    `built_image` has a Docker label with its job's lease, and so is removed when that lease ends. An image's
    labels cannot be edited, so a container is started from it, and saved as a new image with a blank lease.
    """
    engine = sandbox.engine
    container = Container(
        engine, built_image, limits=sandbox.limits, watcher=sandbox.watcher, variables={}, network=False
    )
    try:
        container.stop("Kept.")
        # Another job may have saved the same build under `name` meanwhile. Committing again would move the
        # name to a new image. The other job's image would be left without a name, and so never be evicted.
        if not engine.image_id(name):
            container.commit(name, outlives_job=True)
    finally:
        container.remove()
    # This removes only the name that the job gave to the build. The kept image shares the build's layers, so
    # they stay on the disk until that image is evicted.
    engine.remove_image(built_image)

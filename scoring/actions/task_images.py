"""Makes sure that the engine has a task's images: it pulls or builds one, and adds the tests' packages."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from programbench.constants import image_name_from_instance_id

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.task_files import BUILD_CONTEXT_FILE, EvaluationSettings
from leaderboard.models import Task, blobs
from scoring.actions import kept_images
from scoring.actions.rate_limits import outlast_rate_limit
from scoring.harness.apt_commands import packages_installed_by
from scoring.sandbox import images
from scoring.sandbox.container import Container
from scoring.sandbox.debian_packages import install_debian_packages
from scoring.sandbox.engine import Engine
from scoring.sandbox.image_modules import MODULES_LABEL, modules_label
from scoring.sandbox.limits import SandboxLimits
from scoring.sandbox.prepared_images import prepare_image
from scoring.sandbox.watcher import Watcher

_OFFICIAL_TAG = "task_cleanroom_v6"
_OFFICIAL_PLATFORM = "linux/amd64"


class TaskImages(NamedTuple):
    # This is the task's image as it was pulled or built.
    unprepared: str
    # Solutions run in this image, which is the one above plus the packages that the tests need.
    prepared: str


def debian_packages_for(task_id: str, branch_archives: Iterable[Path]) -> list[str]:
    """Returns what the task's branches install with apt, and what LEADERBOARD_EVAL_DEBIAN_PACKAGES adds.

    The packages of other tasks are left out. With them, a solution could pass here by calling a program that
    it would not find in ProgramBench's own evaluation.
    """
    packages: set[str] = set()
    for archive in branch_archives:
        packages |= packages_installed_by(archive)
    for entry in settings.LEADERBOARD_EVAL_DEBIAN_PACKAGES:
        # An entry is either `package`, for every task, or `task_id:package`.
        only_for_task, _, package = entry.rpartition(":")
        if only_for_task in ("", task_id):
            packages.add(package)
    return sorted(packages)


@dataclass(frozen=True, kw_only=True)
class ImageSupplier:
    """Builds, pulls and prepares whichever of a task's images the engine lacks."""

    engine: Engine
    limits: SandboxLimits
    scratch: Path
    watcher: Watcher

    def ensure_images(
        self, task: Task, evaluation_settings: EvaluationSettings, *, debian_packages: list[str]
    ) -> TaskImages:
        build_context = blobs.files_in(evaluation_settings.files_blob).get(BUILD_CONTEXT_FILE)
        if build_context:
            task_image = self._ensure_built(build_context.digest)
        else:
            task_image = self._ensure_pulled(task, evaluation_settings)
        with_python_packages = self._ensure_python_packages(task_image)
        prepared = self._ensure_debian_packages(with_python_packages, debian_packages)

        # Eviction takes the least recently used image first, and Docker cannot remove an image while another
        # is built on it. So the images are marked as used from the top layer down to the task's own.
        for name in dict.fromkeys([prepared, with_python_packages]):
            kept_images.record_as_evictable(self.engine, name)
        kept_images.mark_as_used(self.engine, task_image)
        return TaskImages(unprepared=task_image, prepared=prepared)

    def _free_disk_space(self, *, image_to_keep: str) -> None:
        """Evicts old images, but never `image_to_keep`, if the engine's disk is nearly full."""
        kept_images.make_room(self.engine, task_image=image_to_keep, limits=self.limits, watcher=self.watcher)

    def _ensure_built(self, context_digest: str) -> str:
        """Returns the name of the image that the task's Dockerfile builds."""
        base_image = settings.LEADERBOARD_EVAL_BASE_IMAGE
        name = images.site_image_name(self.engine, "task", context_digest, base_image)
        if self.engine.image_id(name):
            return name
        self._free_disk_space(image_to_keep=name)
        build = partial(
            images.build,
            self.engine,
            name,
            context_archive=blobs.write_to(context_digest, self.scratch / BUILD_CONTEXT_FILE),
            base_image=base_image,
            watcher=self.watcher,
        )
        outlast_rate_limit(build, stage="Building the task's image", watcher=self.watcher)
        kept_images.record_as_evictable(self.engine, name)
        return name

    def _ensure_pulled(self, task: Task, evaluation_settings: EvaluationSettings) -> str:
        """Returns the name of the image that task.yaml names, or else of the task's official image."""
        name = evaluation_settings.image or f"{image_name_from_instance_id(task.id)}:{_OFFICIAL_TAG}"
        if self.engine.image_id(name):
            return name
        if not evaluation_settings.image and not task.official:
            raise LeaderboardError(
                f"{task.id} has no image. Give it a Dockerfile, or an `image` in task.yaml."
            )
        self._free_disk_space(image_to_keep=name)
        platform = None if evaluation_settings.image else _OFFICIAL_PLATFORM
        pull = partial(images.pull, self.engine, name, platform=platform, watcher=self.watcher)
        outlast_rate_limit(pull, stage="Pulling the task's image", watcher=self.watcher)
        kept_images.record_as_evictable(self.engine, name)
        return name

    def _ensure_python_packages(self, task_image: str) -> str:
        """Returns the name of the image with the Python packages added.

        Even if that image exists, old images are evicted when the engine's disk is nearly full.
        """
        packages = settings.LEADERBOARD_EVAL_PACKAGES
        # The image's name is derived from these values. MODULES_LABEL is the name of the Docker label that
        # lists an image's Python modules for the audit. An earlier release prepared images without that
        # label. Having MODULES_LABEL among the values changes the image's name, so those are not reused.
        inputs = (self.engine.image_id(task_image), packages, MODULES_LABEL)
        name = images.site_image_name(self.engine, "prepared", *inputs)
        if self.engine.image_id(name) and kept_images.disk_had_room_recently(self.engine):
            return name
        self._free_disk_space(image_to_keep=task_image)
        if self.engine.image_id(name):
            return name
        self.watcher.show_stage("Adding the test packages")
        prepare_image(
            self.engine,
            task_image=task_image,
            prepared_image=name,
            packages=packages,
            local_wheels=settings.LEADERBOARD_EVAL_WHEELS,
            scratch=self.scratch,
            limits=self.limits,
            watcher=self.watcher,
        )
        # The record is made at once, so that the image can be evicted even if the job fails in the next step.
        kept_images.record_as_evictable(self.engine, name)
        return name

    def _ensure_debian_packages(self, image: str, packages: list[str]) -> str:
        """Returns the name of the image with as many of the packages added as can be installed.

        A package that cannot be installed is no error, because the tests may do without it. If they cannot,
        the task's evaluation ends as `inconclusive`, which warns that its score may be too low.

        The image is named after the packages that were installed. The next evaluation looks for the name with
        all of the packages, finds no such image, and so tries the missing ones again.
        """
        name = self._name_with_debian_packages(image, packages)
        if name == image or self.engine.image_id(name):
            return name
        self.watcher.show_stage("Adding the Debian packages")
        local_debs = settings.LEADERBOARD_EVAL_DEBS
        # The container may have the network, because no submitted code runs in it.
        container = Container(
            self.engine, image, limits=self.limits, watcher=self.watcher, variables={}, network=not local_debs
        )
        try:
            cause_by_missing_package = install_debian_packages(
                container, packages, local_debs=local_debs, scratch=self.scratch
            )
            added_packages = [package for package in packages if package not in cause_by_missing_package]
            name = self._name_with_debian_packages(image, added_packages)
            if not self.engine.image_id(name):
                # The audit needs a list of the image's Python modules, and a Debian package can add some.
                labels = modules_label(container)
                container.stop("Prepared.")
                container.commit(name, outlives_job=True, labels=labels)
        finally:
            container.remove()
        for package, cause in cause_by_missing_package.items():
            self.watcher.show_output(
                f"The Debian package {package} could not be added to the image: {cause}\n"
                "Give the engine the network, or put the package in the folder LEADERBOARD_EVAL_DEBS.\n"
            )
        return name

    def _name_with_debian_packages(self, image: str, packages: list[str]) -> str:
        return images.site_image_name(self.engine, "prepared", image, packages) if packages else image

"""Brings together what is needed to build and run programs for one task."""

import hashlib
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.conf import settings

from leaderboard.core.suite import Suite
from leaderboard.formats.task_files import (
    REFERENCE_FILE,
    EvaluationSettings,
    branch_archive_name,
    write_tar_gz,
)
from leaderboard.models import Task, TaskSuite, blobs
from scoring.actions.task_archives import gather_test_archives
from scoring.actions.task_images import ImageSupplier, debian_packages_for
from scoring.calls.caller import Caller
from scoring.calls.recorder import Recorder
from scoring.harness.adapter import evaluate_solution
from scoring.harness.records import ORIGINAL_IN_IMAGE, SAVED_ORIGINAL, HarnessInput, HarnessResult
from scoring.sandbox.engine import Engine
from scoring.sandbox.limits import SandboxLimits
from scoring.sandbox.watcher import LabellingWatcher, Watcher


@dataclass(frozen=True, kw_only=True)
class Program:
    """Something that can be built for a task: a solution, or the task's original."""

    # This .tar.gz has a compile.sh, which must make ./executable.
    archive: Path
    # Files with these hashes, such as copies of the original, are deleted before the build.
    clean_hashes: list[str]
    # This is set for an original that comes ready-made in the task's image. It is moved aside before the
    # build empties the workspace, and the archive's compile.sh only moves it back.
    comes_from_image: bool = False


@dataclass(frozen=True, kw_only=True)
class TaskDefinition:
    """The stored parts of a task, with its test archives on this machine's disk."""

    task: Task
    suite: Suite
    # These settings name the task's image, its stored files, and the files to delete from a solution.
    evaluation_settings: EvaluationSettings
    # This folder holds tests/<branch>.tar.gz for each branch that is not ignored.
    tests_folder: Path

    def archives_by_branch(self) -> dict[str, Path]:
        branches = sorted(self.suite.branches - self.suite.ignored_branches)
        return {branch: self.tests_folder / branch_archive_name(branch) for branch in branches}

    def archive_hashes(self) -> dict[str, str]:
        """Returns the SHA-256 of each branch's test archive."""
        return {branch: sha256_of(archive) for branch, archive in self.archives_by_branch().items()}


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def load_task_definition(task: Task, scratch: Path) -> TaskDefinition:
    task_suite = TaskSuite.objects.get(pk=task.id)
    tests_folder = gather_test_archives(task, task_suite.suite, task_suite.evaluation_settings, scratch)
    return TaskDefinition(
        task=task,
        suite=task_suite.suite,
        evaluation_settings=task_suite.evaluation_settings,
        tests_folder=tests_folder,
    )


class TaskSandbox:
    """Builds, tests and calls programs for one task. Creating it pulls or builds any missing images."""

    def __init__(
        self,
        task_definition: TaskDefinition,
        *,
        engine: Engine,
        watcher: Watcher,
        scratch: Path,
        tests_have_network: bool,
    ) -> None:
        self.task_definition = task_definition
        self.engine = engine
        self.watcher = watcher
        self.scratch = scratch
        self.tests_have_network = tests_have_network
        self.limits = _sandbox_limits_for(engine)
        debian_packages = debian_packages_for(
            task_definition.task.id, task_definition.archives_by_branch().values()
        )
        supplier = ImageSupplier(engine=engine, limits=self.limits, scratch=scratch, watcher=watcher)
        self.images = supplier.ensure_images(
            task_definition.task, task_definition.evaluation_settings, debian_packages=debian_packages
        )

    def solution(self, archive: Path) -> Program:
        return Program(archive=archive, clean_hashes=self.task_definition.evaluation_settings.clean_hashes)

    def original(self) -> Program | None:
        """Returns the original from the task's reference/ folder, or else from its image, or else None."""
        folder = self.scratch / "original"
        reference = blobs.files_in(self.task_definition.evaluation_settings.files_blob).get(REFERENCE_FILE)
        if reference:
            return Program(archive=blobs.write_to(reference.digest, folder / REFERENCE_FILE), clean_hashes=[])
        if not self.engine.image_has_path(self.images.prepared, ORIGINAL_IN_IMAGE):
            return None
        archive = archive_with_build_script(f"mv {SAVED_ORIGINAL} executable", folder)
        return Program(archive=archive, clean_hashes=[], comes_from_image=True)

    def test_solution(self, solution: Program) -> HarnessResult:
        """Builds and audits the solution, and runs the task's tests."""
        return evaluate_solution(self._harness_input(solution), self.engine, self.limits, self.watcher)

    # The next three methods never score a solution, so they skip the audit and keep their output out of the
    # log. `label` names the program in the progress text, as in "The original: building".

    def test_original(
        self, original: Program, *, label: str, recorder: Recorder | None = None
    ) -> HarnessResult:
        return self._run_unscored(self._harness_input(original), label, recorder)

    def test_for_calibration(self, program: Program, *, label: str) -> HarnessResult:
        """Builds the program and runs whatever tests the branches have, without rerunning those that fail."""
        return self._run_unscored(replace(self._harness_input(program), is_calibration=True), label)

    def build(self, program: Program, *, label: str) -> HarnessResult:
        """Builds the program, and runs no tests."""
        return self._run_unscored(replace(self._harness_input(program), suite=Suite()), label)

    def caller(self, built_image: str, *, seconds_per_call: float) -> Caller:
        """Returns an object that runs the program in `built_image` on given calls, as a replay does."""
        return Caller(
            built_image=built_image,
            seconds_per_call=seconds_per_call,
            engine=self.engine,
            limits=self.limits,
            watcher=self.watcher,
            scratch=self.scratch,
        )

    def describe_environment(self) -> dict[str, Any]:
        """Returns the images, versions and limits with which someone else could repeat the evaluation.

        The record is stored with the result, and the API shows it.
        """
        return {
            "image": self.images.unprepared,
            "image_digest": self.engine.image_digest(self.images.unprepared),
            "prepared_image_digest": self.engine.image_digest(self.images.prepared),
            "harness_version": version("programbench"),
            "limits": asdict(self.limits),
            "network": {"build": False, "tests": self.tests_have_network},
            "test_archives": self.task_definition.archive_hashes(),
        }

    def _harness_input(self, program: Program) -> HarnessInput:
        return HarnessInput(
            task_id=self.task_definition.task.id,
            suite=self.task_definition.suite,
            image=self.images.prepared,
            solution_archive=program.archive,
            tests_folder=self.task_definition.tests_folder,
            clean_hashes=program.clean_hashes,
            tests_have_network=self.tests_have_network,
            scratch=self.scratch,
            moves_original_aside=program.comes_from_image,
        )

    def _run_unscored(
        self, harness_input: HarnessInput, label: str, recorder: Recorder | None = None
    ) -> HarnessResult:
        unaudited_input = replace(harness_input, is_audited=False)
        watcher = LabellingWatcher(self.watcher, label)
        return evaluate_solution(unaudited_input, self.engine, self.limits, watcher, recorder=recorder)


def archive_with_build_script(commands: str, folder: Path) -> Path:
    """Returns an archive, written in the folder, that holds only a compile.sh with these commands."""
    folder.mkdir(parents=True, exist_ok=True)
    script = folder / "compile.sh"
    script.write_text(f"#!/bin/sh\n{commands}\n", encoding="utf-8")
    return write_tar_gz({script.name: script}, folder / "program.tar.gz")


def _sandbox_limits_for(engine: Engine) -> SandboxLimits:
    limits = SandboxLimits(**settings.LEADERBOARD_SANDBOX)  # type: ignore[arg-type]
    # Docker refuses to start a container with more CPUs than its machine has.
    return replace(limits, cpus=min(limits.cpus, engine.info["NCPU"]))

"""Lets ProgramBench's harness run its steps in one of this site's containers.

ConfinedEnvironment stands in for ProgramBench's own ContainerEnvironment, and so has the same methods.
"""

from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Any

from programbench.exceptions import EvalStepError

from scoring.harness.audit import audit_build
from scoring.harness.branch_archives import check_branch_archive
from scoring.sandbox.container import CommandResult, Container
from scoring.sandbox.container_files import ContainerFiles
from scoring.sandbox.engine import EngineError
from scoring.sandbox.free_space import NO_SPACE_MESSAGE, measure_free_bytes
from scoring.sandbox.prepared_images import OFFLINE_PIP_VARIABLES

# A command that is given no timeout may run for this long, as in ProgramBench's own ContainerEnvironment.
_DEFAULT_COMMAND_SECONDS = 600
# The engine's disk counts as full when it has less free space than this.
_MIN_FREE_BYTES = 256 * 2**20
# Python is told to write no .pyc files during a build. It would write them beside installed modules, outside
# the workspace, and the audit could not tell them from files that the solution planted there.
_BUILD_VARIABLES = {"PYTHONDONTWRITEBYTECODE": "1", **OFFLINE_PIP_VARIABLES}


class ConfinedEnvironment:
    """The container of the build or of one test branch. ProgramBench's Evaluator calls the public methods."""

    def __init__(
        self,
        container: Container,
        *,
        prepared_image: str,
        is_build: bool,
        is_audited: bool,
        background: Executor,
        scratch: Path,
    ) -> None:
        self.container = container
        self.files = ContainerFiles(container)
        # This holds what the harness's latest step in this container printed. If the tests leave no report
        # (results.xml), this output may show why, such as a missing package.
        self.last_output = ""
        # If the container ran into a resource limit, this holds a sentence that names the limit.
        self.reached_limit = ""
        # `commit` sets these two after a successful build. `audit` stays None if the build is not audited.
        self.audit: Future[list[str]] | None = None
        self.built_image: str | None = None
        # Free disk space is measured in a container of the prepared image, which has no file of the solution.
        self._prepared_image = prepared_image
        self._is_build = is_build
        self._is_audited = is_audited
        # The audit and the container's removal run on `background`, so that the harness need not wait.
        self._background = background
        self._scratch = scratch

    def execute(self, command: str, *, timeout: int | None = None) -> dict[str, Any]:
        result = self.container.run(
            ["bash", "-lc", command],
            timeout=timeout or _DEFAULT_COMMAND_SECONDS,
            variables=_BUILD_VARIABLES if self._is_build else None,
        )
        self._raise_if_engine_disk_is_full(result, output_is_trusted=False)
        return {
            "output": result.output,
            "returncode": result.exit_code,
            "exception_info": self.container.end_reason,
        }

    def copy_in(self, local_file: Path, container_path: str) -> None:
        self.files.copy_in(local_file, container_path)

    def copy_in_tar(self, archive: Path, container_folder: str) -> None:
        """Unpacks the solution or a branch's tests. `container_folder` is always the workspace."""
        result = self.files.unpack_into_workspace(archive)
        if not result.failed:
            return
        self._raise_if_engine_disk_is_full(result, output_is_trusted=True)
        if self._is_build:
            raise EvalStepError("unpack_submission_failed", result.output)
        check_branch_archive(archive)
        raise EvalStepError("unpack_tests_failed", result.output)

    def commit(self, image: str) -> None:
        """Saves the finished build as the image in which the tests run, and starts its audit if it has one.

        ProgramBench removes the image named `image` after the tests, but a replay still needs the build then.
        So the build is saved under another name, which `built_image` holds.
        """
        # The container is stopped first, or a process that the build left could change files after the audit.
        self.container.stop("The build is over.")
        self.built_image = f"{image}-kept"
        self.container.commit(self.built_image)
        if self._is_audited:
            self.audit = self._background.submit(
                audit_build, self.container, built_image=self.built_image, scratch=self._scratch
            )

    def cleanup(self) -> None:
        self._background.submit(self.container.remove)

    def _raise_if_engine_disk_is_full(self, result: CommandResult, *, output_is_trusted: bool) -> None:
        """Raises if the command failed because the engine's disk is full, which must not become a score.

        A solution can print "No space left on device" itself, so the disk's free space decides. If that
        cannot be measured, the message is believed only if `output_is_trusted`, which means that the output
        is from a command of this site's, such as tar, and not from the solution.
        """
        if not result.failed or NO_SPACE_MESSAGE not in result.output.lower():
            return
        container = self.container
        free_bytes = measure_free_bytes(
            container.engine, self._prepared_image, limits=container.limits, watcher=container.watcher
        )
        disk_is_full = output_is_trusted if free_bytes is None else free_bytes < _MIN_FREE_BYTES
        if disk_is_full:
            raise EngineError("The Docker engine's disk is full. Free some space, and try again.")

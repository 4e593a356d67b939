"""Adds to a task's image the Python packages that its tests would install, so they need no network."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from leaderboard.core.display import shortened
from leaderboard.core.names import one_line
from leaderboard.formats.task_files import write_tar_gz
from scoring.sandbox.container import CommandResult, Container
from scoring.sandbox.container_files import ContainerFiles
from scoring.sandbox.engine import Engine, EngineError
from scoring.sandbox.image_modules import modules_label
from scoring.sandbox.limits import SandboxLimits
from scoring.sandbox.watcher import Watcher
from scoring.sandbox.wheels import download_wheels
from scoring.sandbox.workspace import WORKSPACE

# PIP_NO_INDEX keeps pip from trying the network. A branch's `pip install` then succeeds at once for a package
# that is installed, and fails at once for any other.
OFFLINE_PIP_VARIABLES = {
    "PIP_NO_INDEX": "1",
    "PIP_BREAK_SYSTEM_PACKAGES": "1",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}

# ProgramBench installs this plugin after every build, to rerun failed tests. A build has no network here, so
# the plugin is put into the image beforehand.
_RERUN_PLUGIN = "pytest-rerunfailures==16.4"
_PRINT_PYTHON_AND_MACHINE = "python3 -c 'import os, sys; print(*sys.version_info[:2], os.uname()[4])'"
_WHEELS_FOLDER = ".wheels"
_COMMAND_TIMEOUT_SECONDS = 900
_MAX_SHELL_OUTPUT_LENGTH_IN_ERROR = 200
_MAX_PIP_OUTPUT_LENGTH_IN_ERROR = 300


def prepare_image(
    engine: Engine,
    *,
    task_image: str,
    prepared_image: str,
    packages: Sequence[str],
    local_wheels: str,
    scratch: Path,
    limits: SandboxLimits,
    watcher: Watcher,
) -> None:
    """Installs the packages in `task_image` and saves it as `prepared_image`. No submitted code runs.

    The packages come from the folder `local_wheels`. If that is blank, they are downloaded on the host.
    """
    requirements = [*packages, _RERUN_PLUGIN]
    container = Container(engine, task_image, limits=limits, watcher=watcher, variables={}, network=False)
    try:
        if not _are_installed(container, requirements):
            python_version, machine = _python_version_and_machine(container)
            if local_wheels:
                wheels_folder = Path(local_wheels)
            else:
                wheels_folder = scratch / "wheels"
                download_wheels(
                    requirements, python_version=python_version, machine=machine, folder=wheels_folder
                )
            _install(container, requirements, wheels_folder, scratch)
        labels = modules_label(container)
        container.stop("Prepared.")
        container.commit(prepared_image, outlives_job=True, labels=labels)
    finally:
        container.remove()


def _run_offline(container: Container, script: str) -> CommandResult:
    return container.run(
        ["bash", "-lc", script], timeout=_COMMAND_TIMEOUT_SECONDS, variables=OFFLINE_PIP_VARIABLES
    )


def _are_installed(container: Container, requirements: Sequence[str]) -> bool:
    result = _run_offline(container, f"pip3 install -q {shlex.join(requirements)} 2>/dev/null")
    return not result.failed


def _python_version_and_machine(container: Container) -> tuple[str, str]:
    """Returns the container's Python version and processor type, such as ("3.11", "x86_64")."""
    result = _run_offline(container, _PRINT_PYTHON_AND_MACHINE)
    if result.failed:
        cause = shortened(result.output, _MAX_SHELL_OUTPUT_LENGTH_IN_ERROR)
        raise EngineError(f"The image lacks bash or python3, which the tests need: {cause}")
    major, minor, machine = result.output.split()[:3]
    return f"{major}.{minor}", machine


def _install(container: Container, requirements: Sequence[str], wheels_folder: Path, scratch: Path) -> None:
    wheels = {f"{_WHEELS_FOLDER}/{wheel.name}": wheel for wheel in wheels_folder.glob("*.whl")}
    ContainerFiles(container).unpack_into_workspace(write_tar_gz(wheels, scratch / "wheels.tar.gz"))
    unpacked_folder = f"{WORKSPACE}/{_WHEELS_FOLDER}"
    install_command = f"pip3 install -q --find-links {unpacked_folder} {shlex.join(requirements)}"
    result = _run_offline(container, f"{install_command} && rm -r {unpacked_folder}")
    if result.failed:
        end_of_output = one_line(result.output)[-_MAX_PIP_OUTPUT_LENGTH_IN_ERROR:]
        raise EngineError(
            f"The test packages could not be installed in the image: {end_of_output} "
            "Check LEADERBOARD_EVAL_PACKAGES and LEADERBOARD_EVAL_WHEELS."
        )

"""Installs Debian packages in a container, from the image's own mirrors or from a folder."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from leaderboard.core.names import one_line, without_credentials
from leaderboard.formats.task_files import write_tar_gz
from scoring.sandbox.container import CommandResult, Container
from scoring.sandbox.container_files import ContainerFiles
from scoring.sandbox.workspace import WORKSPACE

_DEBS_FOLDER = ".debs"
# With these options apt knows of no mirror, and so takes only the files that it is given.
_NO_MIRRORS = ["-o", "Dir::Etc::SourceList=/dev/null", "-o", "Dir::Etc::SourceParts=/dev/null"]
_COMMAND_TIMEOUT_SECONDS = 900
_MAX_APT_OUTPUT_LENGTH_IN_ERROR = 300


def install_debian_packages(
    container: Container, packages: Sequence[str], *, local_debs: str, scratch: Path
) -> dict[str, str]:
    """Installs the packages, and returns apt's error message for each one that could not be installed.

    The packages come from the host's folder `local_debs`. If that is blank, apt downloads them, so the
    container needs the network.
    """
    missing_packages = [package for package in packages if not _is_installed(container, package)]
    if not missing_packages:
        return {}
    if local_debs:
        source_options = _copy_debs_in(container, Path(local_debs), scratch)
    else:
        source_options = []
        # If this fails, each installation fails too and says why.
        _run(container, "apt-get update -qq")

    cause_by_package = {}
    # apt gets one package at a time, because it installs nothing if one of several names is unknown.
    for package in missing_packages:
        result = _run(container, shlex.join(["apt-get", "install", "-qq", *source_options, package]))
        if result.failed:
            cause = without_credentials(one_line(result.output))
            cause_by_package[package] = cause[-_MAX_APT_OUTPUT_LENGTH_IN_ERROR:]
    _run(container, f"rm -rf {WORKSPACE}/{_DEBS_FOLDER}; apt-get clean")
    return cause_by_package


def _run(container: Container, script: str) -> CommandResult:
    return container.run(
        ["bash", "-lc", script],
        timeout=_COMMAND_TIMEOUT_SECONDS,
        variables={"DEBIAN_FRONTEND": "noninteractive"},
    )


def _is_installed(container: Container, package: str) -> bool:
    result = _run(
        container, shlex.join(["dpkg-query", "--show", "--showformat=${db:Status-Status}", package])
    )
    return result.output == "installed"


def _copy_debs_in(container: Container, folder: Path, scratch: Path) -> list[str]:
    """Copies the folder's .deb files to the container, and returns the options that make apt use them."""
    debs = {f"{_DEBS_FOLDER}/{deb.name}": deb.resolve() for deb in folder.glob("*.deb")}
    ContainerFiles(container).unpack_into_workspace(write_tar_gz(debs, scratch / "debs.tar.gz"))
    return [*_NO_MIRRORS, *(f"--with-source={WORKSPACE}/{name}" for name in debs)]

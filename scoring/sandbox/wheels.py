"""Downloads Python packages on the host, so that no container needs the network to install them."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from leaderboard.core.display import shortened
from leaderboard.core.names import one_line, without_credentials
from scoring.sandbox.engine import EngineError

# pytest needs these packages only on older Pythons, which a container may have. pip decides whether they are
# needed by the host's Python version, so it would skip them unless they are asked for by name.
_BACKPORTS_FOR_OLDER_PYTHONS = ("exceptiongroup", "tomli", "typing-extensions")
_LINUX_PLATFORMS = ("manylinux2014", "manylinux_2_17", "manylinux_2_28")
_DOWNLOAD_TIMEOUT_SECONDS = 900
_MAX_CAUSE_LENGTH_IN_ERROR = 300


def download_wheels(requirements: Sequence[str], *, python_version: str, machine: str, folder: Path) -> None:
    """Downloads wheels into the folder, for the container's Python version and `machine`, such as x86_64."""
    platform_options = [f"--platform={platform}_{machine}" for platform in _LINUX_PLATFORMS]
    command = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--quiet",
        "--disable-pip-version-check",
        # Without this option, pip would run the build script of a source package on the host.
        "--only-binary=:all:",
        f"--python-version={python_version}",
        *platform_options,
        f"--dest={folder}",
        *requirements,
        *_BACKPORTS_FOR_OLDER_PYTHONS,
    ]
    try:
        subprocess.run(
            command,
            capture_output=True,
            check=True,
            timeout=_DOWNLOAD_TIMEOUT_SECONDS,
            stdin=subprocess.DEVNULL,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        stderr = (error.stderr or b"").decode(errors="replace")
        last_line = stderr.strip().split("\n")[-1]
        cause = shortened(without_credentials(one_line(last_line)), _MAX_CAUSE_LENGTH_IN_ERROR)
        raise EngineError(
            f"The test packages could not be downloaded ({cause}). "
            "Give this machine the network, or put their wheels in the folder LEADERBOARD_EVAL_WHEELS."
        ) from None

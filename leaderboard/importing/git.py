"""Gets a copy of the registry, from a folder or with git."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

from leaderboard.core.display import shortened
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import one_line, printable, without_credentials
from leaderboard.formats.bundle import Progress
from leaderboard.project.scratch import scratch_folder

_TIMEOUT_MINUTES = 30
# An error message quotes at most this many characters of git's output.
_MAX_CAUSE_LENGTH = 300
_GIT_SETTINGS = (
    # Git gives up on a connection that stays under 1,000 bytes a second for a minute.
    *("-c", "http.lowSpeedLimit=1000"),
    *("-c", "http.lowSpeedTime=60"),
    # Git must not convert line ends, because that would change the files' hashes.
    *("-c", "core.autocrlf=false"),
)
# An SSH address looks like git@github.com:ProgramBench/submissions.
_SSH_ADDRESS = re.compile(r"[\w.-]+@[\w.-]+:")
# An address without a scheme looks like github.com/ProgramBench/submissions.
_ADDRESS_WITHOUT_SCHEME = re.compile(r"[\w-]+(\.[\w-]+)*\.[a-z]{2,}/[\w.-]+/")


@contextmanager
def working_copy(source: str, progress: Progress) -> Iterator[Path]:
    """Yields a folder with the source's files. A plain folder is read in place; a repository is cloned."""
    url = _url_to_clone(source)
    if url is None:
        yield Path(source).expanduser()
        return
    with scratch_folder() as scratch:
        progress("Cloning", 0, None)
        target = scratch / "registry"
        _clone(url, target)
        yield target


def canonical_source(source: str) -> str:
    """Returns one standard name for a registry's folder or URL, so that syncs of it can be matched.

    The name is a folder's absolute path, or a URL without its credentials and without a final `/` or `.git`.
    """
    url = _url_to_clone(source)
    if url and url.startswith("file://"):
        return printable(str(Path(unquote(urlsplit(url).path)).absolute()))
    if url and ("://" in url or _SSH_ADDRESS.match(url)):
        return printable(without_credentials(url).rstrip("/").removesuffix(".git"))
    # Symlinks are not resolved, so that a symlink is still the same source after it is pointed at a newer
    # copy.
    return printable(os.path.normpath(Path(source).expanduser().absolute()))


def _url_to_clone(source: str) -> str | None:
    """Returns what git should clone, or None if the source is a folder that can be read as it is."""
    if "://" in source or _SSH_ADDRESS.match(source):
        return source
    path = Path(source).expanduser()
    if path.is_dir():
        is_bare_repository = (path / "HEAD").is_file()
        return source if is_bare_repository else None
    if _ADDRESS_WITHOUT_SCHEME.match(source):
        return f"https://{source}"
    raise LeaderboardError(f"{source} is neither a folder nor a git URL.")


def _clone(url: str, target: Path) -> None:
    """Clones only the newest commit. Git never asks for a password, since a worker has nobody to answer."""
    environment = {
        "GIT_SSH_COMMAND": "ssh -o BatchMode=yes",
        **os.environ,
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    }
    shown_url = without_credentials(url)
    try:
        subprocess.run(
            ["git", *_GIT_SETTINGS, "clone", "--quiet", "--depth=1", "--", url, str(target)],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=60 * _TIMEOUT_MINUTES,
        )
    except FileNotFoundError:
        raise LeaderboardError("git is not installed. Install it, or give the path of a copy.") from None
    except subprocess.TimeoutExpired:
        raise LeaderboardError(f"Cloning {shown_url} took over {_TIMEOUT_MINUTES} minutes.") from None
    except subprocess.CalledProcessError as error:
        output = one_line(error.stderr.decode(errors="replace"))
        cause = shortened(without_credentials(output), _MAX_CAUSE_LENGTH)
        raise LeaderboardError(f"{shown_url} could not be cloned: {cause}") from None

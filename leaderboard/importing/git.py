import os
import subprocess
from pathlib import Path

from leaderboard.core.display import shortened
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import one_line, without_credentials

TIMEOUT_SECONDS = 1800


def clone(url: str, target: Path) -> None:
    """The newest commit alone. Never asks for a password, and gives up on a stalled connection."""
    settings = ["-c", "http.lowSpeedLimit=1000", "-c", "http.lowSpeedTime=60", "-c", "core.autocrlf=false"]
    environment = {
        "GIT_SSH_COMMAND": "ssh -o BatchMode=yes",
        **os.environ,
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    }
    command = ["git", *settings, "clone", "--quiet", "--depth=1", "--", url, str(target)]
    shown = without_credentials(url)
    try:
        subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=TIMEOUT_SECONDS,
        )
    except FileNotFoundError:
        raise LeaderboardError("git is not installed. Install it, or give the path of a copy.") from None
    except subprocess.TimeoutExpired:
        raise LeaderboardError(f"Cloning {shown} took over {TIMEOUT_SECONDS // 60} minutes.") from None
    except subprocess.CalledProcessError as error:
        cause = shortened(without_credentials(one_line(error.stderr.decode(errors="replace"))), 300)
        raise LeaderboardError(f"{shown} could not be cloned: {cause}") from None

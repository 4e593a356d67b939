"""Defines the limits on an upload's size and depth."""

from dataclasses import dataclass

from leaderboard.core.display import size
from leaderboard.core.errors import LeaderboardError


class LimitError(LeaderboardError):
    """An upload is over a limit. The message names the setting that raises the limit."""

    def __init__(self, problem: str, setting_suffix: str) -> None:
        super().__init__(f"{problem} The limit is the setting LEADERBOARD_MAX_{setting_suffix}.")


@dataclass(frozen=True)
class Limits:
    """The values of the LEADERBOARD_MAX_ settings, with their defaults."""

    upload_bytes: int = 2 * 2**30
    unpacked_bytes: int = 20 * 2**30
    # `members` limits the number of files and folders in an upload.
    members: int = 100_000
    # `parsed_bytes` limits the size of one file that is read into memory.
    parsed_bytes: int = 128 * 2**20
    # `nesting` limits the depth of folders and of YAML.
    nesting: int = 32

    def check_upload(self, upload_name: str, size_in_bytes: int) -> None:
        if size_in_bytes > self.upload_bytes:
            raise LimitError(f"{upload_name} is over {size(self.upload_bytes)}.", "UPLOAD_BYTES")

"""Defines the limits on an upload's size and depth."""

from collections.abc import Collection
from dataclasses import dataclass

from leaderboard.core.display import size
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.suite import Suite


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
    # `unlisted_tests` limits how many tests one result may report that the catalogue does not list. The
    # default leaves room for a result that misnames all 20,530 tests of the largest official task.
    unlisted_tests: int = 25_000

    def check_upload(self, upload_name: str, size_in_bytes: int) -> None:
        if size_in_bytes > self.upload_bytes:
            raise LimitError(f"{upload_name} is over {size(self.upload_bytes)}.", "UPLOAD_BYTES")

    def check_unlisted_tests(self, location: str, tests: Collection[str], suite: Suite) -> None:
        """Refuses a result that reports too many tests that the catalogue does not list.

        A listed test is stored as a bit, but an unlisted one is stored by name. All of those names are loaded
        whenever the result's outcomes are read, so a huge number of them would slow the task's pages.
        """
        if len(tests) <= self.unlisted_tests:
            return
        unlisted_count = sum(test not in suite.positions for test in tests)
        if unlisted_count > self.unlisted_tests:
            raise LimitError(
                f"{location} has {unlisted_count:,} tests that the catalogue does not list, "
                f"and a result may have {self.unlisted_tests:,}.",
                "UNLISTED_TESTS",
            )

"""What the harness is given to evaluate one solution, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from leaderboard.core.suite import Suite


@dataclass(frozen=True, kw_only=True)
class HarnessInput:
    task_id: str
    suite: Suite
    # The solution is built in a container of this image.
    image: str
    solution_archive: Path
    # This folder holds tests/<branch>.tar.gz for each test branch.
    tests_folder: Path
    # Files with these hashes, such as copies of the original program, are deleted before the build.
    clean_hashes: list[str]
    tests_have_network: bool


@dataclass(frozen=True, kw_only=True)
class HarnessResult:
    eval_json: dict[str, Any]
    # Each finding names a file that the build left, and says how it could tamper with the tests.
    audit_findings: list[str]
    # Each branch that lacked a package maps to the line of output that shows it.
    missing_packages: dict[str, str]
    # Each note says which limit the build or a branch ran into.
    limit_notes: list[str]

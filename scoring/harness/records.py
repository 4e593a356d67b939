"""What the harness is given to evaluate one solution, and what it gives back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from leaderboard.core.outcomes import Status
from leaderboard.core.suite import Suite
from leaderboard.formats.evals import statuses_in

# An official image holds the task's original program here.
ORIGINAL_IN_IMAGE = "/workspace/executable"
# A build starts by emptying the workspace. To test the image's own original, it is first moved here.
SAVED_ORIGINAL = "/opt/programbench-saved-original"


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
    # The audit may need this folder for a temporary copy of the built image.
    scratch: Path
    # If this is set, the image's own /workspace/executable is moved to SAVED_ORIGINAL before the build.
    moves_original_aside: bool = False
    # The audit searches the build for files that could tamper with the tests. A caller turns it off if the
    # result will not be a solution's score.
    is_audited: bool = True
    # A calibration runs a task's tests to find out which there are and which are reliable. So a branch may
    # then report any number of tests, and a failed test is not rerun.
    is_calibration: bool = False


@dataclass(frozen=True, kw_only=True)
class HarnessResult:
    eval_json: dict[str, Any]
    # Each finding names a file that the build left, and says how it could tamper with the tests.
    audit_findings: list[str]
    # The keys are the branches whose tests lacked a package. Each value is the line of output that shows it.
    missing_packages: dict[str, str]
    # Each note says which limit the build or a branch ran into.
    limit_notes: list[str]
    # The build is saved in this image, which lasts until the job ends. It is None if the build failed.
    built_image: str | None
    # Each of these branches left a results.xml that is not JUnit XML, or left none for no known reason. A
    # branch whose file is missing because it reached a limit or lacked a package is not listed here.
    branches_with_unexplained_junit_fault: list[str] = field(default_factory=list)

    def passed_tests(self) -> set[str]:
        """Returns the passed tests, as `branch/test`. A test that is listed twice has its last status."""
        status_by_test = statuses_in(self.eval_json["test_results"])
        return {test for test, status in status_by_test.items() if status is Status.PASSED}

"""Stops a calibration when a program does not build, or when a branch gives no results for the original."""

from collections.abc import Iterator, Sequence

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.task_files import REFERENCE_FOLDER
from scoring.harness.branch_results import describe_junit_fault
from scoring.harness.records import HarnessResult

_MAX_OUTPUT_LENGTH_IN_MESSAGE = 1500
# ProgramBench gives this code when compile.sh succeeds but leaves no ./executable.
_NO_EXECUTABLE_CODE = "copy_executable_failed"


def check_reference_built(task_id: str, result: HarnessResult) -> None:
    """Raises unless the original built from its sources in the task's reference/ folder."""
    error_code = result.eval_json["error_code"]
    if error_code == _NO_EXECUTABLE_CODE:
        raise LeaderboardError(f"{task_id}/{REFERENCE_FOLDER}/compile.sh made no ./executable.")
    check_built(f"{task_id}/{REFERENCE_FOLDER}", result)


def check_built(program_name: str, result: HarnessResult) -> None:
    if result.built_image is None:
        problem = f"{program_name} did not build ({result.eval_json['error_code']})."
        raise LeaderboardError(_with_output(problem, result.eval_json["error_details"] or ""))


def check_branches_ran(task_id: str, result: HarnessResult, branches: Sequence[str]) -> None:
    problems = [f"{task_id}: {problem}" for problem in _branch_problems(result, branches)]
    if problems:
        raise LeaderboardError(*problems)


def _branch_problems(result: HarnessResult, branches: Sequence[str]) -> Iterator[str]:
    branches_with_tests = {entry["branch"] for entry in result.eval_json["test_results"]}
    for branch in branches:
        errors = result.eval_json["test_branch_errors"].get(branch)
        if branch in result.missing_packages:
            yield (
                f"The branch {branch} lacked a package ({result.missing_packages[branch]}). "
                "Add it to the task's image, or to LEADERBOARD_EVAL_PACKAGES."
            )
        elif errors and branch in result.branches_with_unexplained_junit_fault:
            yield _with_output(describe_junit_fault(branch), errors[0]["error_details"])
        elif errors:
            problem = f"The branch {branch} failed to run ({errors[0]['error_code']})."
            yield _with_output(problem, errors[0]["error_details"])
        elif branch not in branches_with_tests:
            yield f"The branch {branch} ran no test. Check which tests its eval/run.sh names."


def _with_output(problem: str, output: str) -> str:
    """Returns the problem, with the end of the failed step's output on the lines below it."""
    return f"{problem}\n{output[-_MAX_OUTPUT_LENGTH_IN_MESSAGE:]}".strip()

"""Reads tasks in ProgramBench's layout, which is <id>/task.yaml and <id>/tests.json."""

import re
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import msgspec

from leaderboard.core.display import shortened
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import MAX_LENGTH, checked_id, one_line
from leaderboard.core.reasons import UNSPECIFIED
from leaderboard.core.suite import Branch
from leaderboard.formats.documents import load_json, load_yaml
from leaderboard.formats.limits import Limits
from leaderboard.formats.task_labels import category_code

TESTS_FILE = "tests.json"
# The programbench package ships an example task with this prefix, which is no part of the benchmark.
_EXAMPLE_TASK_PREFIX = "testorg__"


class _ReasonJson(msgspec.Struct, gc=False):
    id: str = UNSPECIFIED


class _IgnoredTestJson(msgspec.Struct, gc=False):
    name: str
    reasons: list[_ReasonJson] = []


class _BranchJson(msgspec.Struct):
    tests: list[str] = []
    ignored_tests: list[_IgnoredTestJson] | None = None
    ignored: bool = False


class _TestsJson(msgspec.Struct):
    branches: dict[str, _BranchJson]


@dataclass(frozen=True)
class TaskSpec:
    """A task as its task.yaml and tests.json describe it."""

    id: str
    repository: str
    commit: str
    language: str
    difficulty: str
    description: str
    category: str
    branches: dict[str, Branch]
    # If a task names a container image that is already built, its solutions are evaluated in that image.
    image: str
    # Files with these SHA-256 hashes are removed from a solution before it is built.
    clean_hashes: list[str]


def packaged_folder() -> Path:
    """Returns the programbench package's folder of tasks, without importing the package, which is slow."""
    return Path(str(distribution("programbench").locate_file("programbench/data/tasks")))


def packaged_version() -> str:
    """Returns the version of the installed programbench package."""
    return distribution("programbench").version


def task_folders(root: Path) -> list[Path]:
    all_folders = [task_yaml.parent for task_yaml in sorted(root.glob("*/task.yaml"))]
    folders = [folder for folder in all_folders if not folder.name.startswith(_EXAMPLE_TASK_PREFIX)]
    if not folders:
        raise LeaderboardError(f"{root} has no tasks. Expected <task>/task.yaml and <task>/tests.json.")
    return folders


def read_task(folder: Path) -> TaskSpec:
    if not (folder / TESTS_FILE).exists():
        raise LeaderboardError(
            f"{folder.name} has no {TESTS_FILE}. `load_tasks --calibrate` derives one by running the tests."
        )
    return read_task_with_tests(folder, read_task_file(folder, TESTS_FILE))


def read_task_with_tests(folder: Path, tests_content: bytes) -> TaskSpec:
    """Returns the task in the folder, as it would be if its tests.json had this content."""
    task_yaml = load_yaml(read_task_file(folder, "task.yaml"), f"{folder.name}/task.yaml", Limits.nesting)
    tests_json = load_json(tests_content, f"{folder.name}/{TESTS_FILE}", _TestsJson)
    clean_hashes = task_yaml.get("eval_clean_hashes") or []
    if not isinstance(clean_hashes, list) or not all(map(_is_sha256, clean_hashes)):
        raise LeaderboardError(
            f"{folder.name}/task.yaml: eval_clean_hashes should be a list of SHA-256 hashes."
        )
    return TaskSpec(
        id=checked_id(folder.name, "The task id"),
        repository=_text_field(task_yaml, "repository"),
        commit=_text_field(task_yaml, "commit"),
        language=_text_field(task_yaml, "language"),
        difficulty=_text_field(task_yaml, "difficulty"),
        description=_text_field(task_yaml, "description"),
        category=category_code(_text_field(task_yaml, "category")),
        image=_text_field(task_yaml, "image"),
        clean_hashes=clean_hashes,
        branches={
            checked_id(branch_name, f"{folder.name}: the branch"): _to_branch(branch_json)
            for branch_name, branch_json in tests_json.branches.items()
        },
    )


def read_task_file(folder: Path, file_name: str) -> bytes:
    try:
        return (folder / file_name).read_bytes()
    except OSError as error:
        raise LeaderboardError(f"{folder.name}/{file_name} cannot be read: {error.strerror}.") from None


def _is_sha256(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch("[0-9a-f]{64}", value) is not None


def _text_field(task_yaml: dict[str, Any], key: str) -> str:
    value = task_yaml.get(key, "")
    # Every YAML scalar is loaded as a string, so a null arrives as the string "null".
    if not isinstance(value, str) or value == "null":
        return ""
    return shortened(one_line(value), MAX_LENGTH)


def _to_branch(branch_json: _BranchJson) -> Branch:
    reasons_by_test: dict[str, list[str]] = {}
    for test in branch_json.ignored_tests or []:
        reasons = [reason.id for reason in test.reasons] or [UNSPECIFIED]
        reasons_by_test.setdefault(test.name, []).extend(reasons)
    return Branch(tests=branch_json.tests, ignored_tests=reasons_by_test, ignored=branch_json.ignored)

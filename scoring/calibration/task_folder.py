"""Checks the folder of one of a site's own tasks before calibration, and writes its tests.json afterwards."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from leaderboard.core.display import first_few
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import checked_id
from leaderboard.core.suite import Branch
from leaderboard.formats.archives import is_clutter
from leaderboard.formats.catalogue import TESTS_FILE, TaskSpec, read_task_file, read_task_with_tests
from leaderboard.formats.documents import load_json
from leaderboard.formats.task_files import REFERENCE_FOLDER

_EMPTY_TESTS_JSON = b'{"branches": {}}'
_ARCHIVE_SUFFIX = ".tar.gz"


@dataclass(frozen=True, kw_only=True)
class TaskFolder:
    """A task's folder as it was when the calibration began."""

    path: Path
    # This is None if the folder had no tests.json.
    old_tests_json: bytes | None
    # This is the task as `old_tests_json` describes it. Without that file, it has no branches.
    old_spec: TaskSpec
    # These branches have tests in the folder, and the author has not ignored them.
    branches_to_run: list[str]

    @property
    def old_document(self) -> dict[str, Any]:
        """The old tests.json as parsed JSON, or one without branches if there was none."""
        content = self.old_tests_json or _EMPTY_TESTS_JSON
        return load_json(content, f"{self.path.name}/{TESTS_FILE}", dict[str, Any])

    @property
    def spec_to_run(self) -> TaskSpec:
        """The task with only the branches to run. They list no tests, because calibrating finds those."""
        return replace(self.old_spec, branches={branch: Branch(tests=[]) for branch in self.branches_to_run})


def read_task_folder(path: Path) -> TaskFolder:
    """Returns the task's folder, or raises if it has a fault that shows without running anything."""
    old_tests_json = _read_tests_json(path)
    old_spec = read_task_with_tests(path, _EMPTY_TESTS_JSON if old_tests_json is None else old_tests_json)
    branches_to_run = _branches_to_run(path, old_spec)
    reference = path / REFERENCE_FOLDER
    if reference.is_dir() and not (reference / "compile.sh").is_file():
        raise LeaderboardError(
            f"{path.name}/{REFERENCE_FOLDER} has no compile.sh. Add one that makes ./executable, "
            "as a solution's does."
        )
    # Making a temporary file shows now, and not after all the tests, whether tests.json can be written.
    with _reporting_unwritable(path):
        TemporaryFile(dir=_tests_json_path(path).parent).close()
    return TaskFolder(
        path=path, old_tests_json=old_tests_json, old_spec=old_spec, branches_to_run=branches_to_run
    )


def _read_tests_json(path: Path) -> bytes | None:
    return read_task_file(path, TESTS_FILE) if (path / TESTS_FILE).exists() else None


def _branches_to_run(path: Path, old_spec: TaskSpec) -> list[str]:
    present_branches = set()
    for entry in path.glob("tests/[!.]*"):
        is_branch = entry.is_dir() or entry.name.endswith(_ARCHIVE_SUFFIX)
        if is_branch and entry.name != "__pycache__" and not is_clutter(entry.name):
            present_branches.add(
                checked_id(entry.name.removesuffix(_ARCHIVE_SUFFIX), f"{path.name}: the branch")
            )
    ignored_branches = {name for name, branch in old_spec.branches.items() if branch.ignored}

    absent_branches = sorted(old_spec.branches.keys() - ignored_branches - present_branches)
    if absent_branches:
        raise LeaderboardError(
            f"{path.name}/{TESTS_FILE} has the branch {first_few(absent_branches)}, but tests/ does not. "
            f"Put its tests there, or take it out of {TESTS_FILE}."
        )
    branches = sorted(present_branches - ignored_branches)
    if not branches:
        raise LeaderboardError(f"{path.name} has no tests to run. Expected tests/<branch>/eval/run.sh.")
    for branch in branches:
        is_packed = (path / "tests" / f"{branch}{_ARCHIVE_SUFFIX}").is_file()
        if not is_packed and not (path / "tests" / branch / "eval/run.sh").is_file():
            raise LeaderboardError(
                f"{path.name}/tests/{branch} has no eval/run.sh. "
                "Each folder in tests/ is a branch, and needs one."
            )
    return branches


@contextmanager
def writing_tests_json(folders_with_new_tests_json: list[tuple[TaskFolder, bytes]]) -> Iterator[None]:
    """Writes each folder's new tests.json. If a write or the `with` block fails, all old files come back."""
    with ExitStack() as undo:
        for folder, content in folders_with_new_tests_json:
            if _read_tests_json(folder.path) != folder.old_tests_json:
                raise LeaderboardError(
                    f"{folder.path.name}/{TESTS_FILE} was changed during the calibration. Calibrate again."
                )
            if content != folder.old_tests_json:
                undo.callback(_replace_tests_json, folder.path, folder.old_tests_json)
                _replace_tests_json(folder.path, content)
        yield
        undo.pop_all()


def _replace_tests_json(path: Path, content: bytes | None) -> None:
    """Replaces the task's tests.json in one step, or removes it if `content` is None."""
    target = _tests_json_path(path)
    unfinished_file = target.with_name(f".{TESTS_FILE}.unfinished")
    with _reporting_unwritable(path):
        if content is None:
            target.unlink(missing_ok=True)
            return
        try:
            unfinished_file.write_bytes(content)
            if target.exists():
                shutil.copymode(target, unfinished_file)
            unfinished_file.replace(target)
        finally:
            unfinished_file.unlink(missing_ok=True)


def _tests_json_path(path: Path) -> Path:
    """Returns the path of tests.json with symbolic links followed, so that writing it replaces no link."""
    return (path / TESTS_FILE).resolve()


@contextmanager
def _reporting_unwritable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LeaderboardError(
            f"{path.name}/{TESTS_FILE} cannot be written: {error.strerror}. "
            "Make its folder writable, or calibrate a copy of the tasks."
        ) from None

"""Calibrates the tasks that a site's operator wrote, and then loads them into the database.

To calibrate a task is to derive its tests.json, which says which tests count. The tests are run on the
original program, and on a dummy that does nothing.
"""

import time
from dataclasses import dataclass
from pathlib import Path

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError, ProblemCollector
from leaderboard.core.suite import Suite
from leaderboard.formats.bundle import Progress
from leaderboard.formats.catalogue import TESTS_FILE, read_task_with_tests, task_folders
from leaderboard.formats.task_files import REFERENCE_FOLDER
from leaderboard.importing.catalogue import LoadedTasks, check_pack_board, load_pack, store_evaluation_files
from leaderboard.jobs.leases import Lease, LeaseLostError
from leaderboard.models import Board, Task
from leaderboard.project.scratch import scratch_folder
from scoring.actions.calibration_job import CalibrationJob, calibration_job
from scoring.actions.task_archives import gather_test_archives
from scoring.actions.task_sandbox import Program, TaskDefinition, TaskSandbox, archive_with_build_script
from scoring.calibration import faults, tests_json
from scoring.calibration.observations import observations_by_test
from scoring.calibration.report import TaskReport
from scoring.calibration.task_folder import TaskFolder, read_task_folder, writing_tests_json
from scoring.harness.records import ORIGINAL_IN_IMAGE, HarnessResult

# The dummy is a program that reads nothing, prints nothing and succeeds.
_BUILD_DUMMY = "printf '#!/bin/sh\\nexit 0\\n' >executable"
_LEASE_CHECK_INTERVAL_SECONDS = 1


@dataclass(frozen=True, kw_only=True)
class _CalibratedTask:
    tests_json: bytes
    report_lines: list[str]


def calibrate_and_load(
    root: Path, board: Board, *, repeats: int, network: bool, progress: Progress
) -> tuple[LoadedTasks, list[str]]:
    """Calibrates each task in `root`, loads them, and returns them with the lines of a report.

    `repeats` is how many times the tests are run on each original. If any task cannot be calibrated, no
    tests.json is written and no task is loaded.
    """
    folders = _read_folders(root, board)
    folders_with_tests_json = []
    report_lines = []
    try:
        with calibration_job() as job:
            for folder in folders:
                watcher = _CommandWatcher(folder.path.name, lease=job.lease, progress=progress)
                with scratch_folder() as scratch:
                    task_definition = _read_task_definition(folder, job, scratch)
                    sandbox = TaskSandbox(
                        task_definition,
                        engine=job.engine,
                        watcher=watcher,
                        scratch=scratch,
                        tests_have_network=network,
                    )
                    calibrated = _calibrate(folder, sandbox, repeats)
                # The builds of many tasks together could fill the engine's disk.
                job.clean_up()
                folders_with_tests_json.append((folder, calibrated.tests_json))
                report_lines += calibrated.report_lines
    except LeaseLostError:
        raise LeaderboardError(
            "The calibration stalled for so long that a worker took its job back. Calibrate again."
        ) from None
    with write_transaction(), writing_tests_json(folders_with_tests_json):
        loaded = load_pack(root, board, progress)
    return loaded, report_lines


def _read_folders(root: Path, board: Board) -> list[TaskFolder]:
    """Returns the tasks' folders, or raises one error with every fault that reading them reveals."""
    paths = task_folders(root)
    folders = []
    problems = ProblemCollector()
    with problems.collecting():
        check_pack_board(board, [path.name for path in paths])
    for path in paths:
        with problems.collecting():
            folders.append(read_task_folder(path))
    problems.raise_any()
    return folders


def _read_task_definition(folder: TaskFolder, job: CalibrationJob, scratch: Path) -> TaskDefinition:
    """Returns what a sandbox needs to test the task, read from its folder and not from the database.

    That is its suite, its test archives, and its evaluation settings, which name its Docker image.
    """
    spec = folder.spec_to_run
    with write_transaction():
        evaluation_settings = store_evaluation_files(folder.path, spec, owner=job.file_owner)
    task = Task(id=spec.id)
    suite = Suite().updated(spec.branches)
    tests_folder = gather_test_archives(task, suite, evaluation_settings, scratch)
    return TaskDefinition(
        task=task, suite=suite, evaluation_settings=evaluation_settings, tests_folder=tests_folder
    )


def _calibrate(folder: TaskFolder, sandbox: TaskSandbox, repeats: int) -> _CalibratedTask:
    """Tests the original `repeats` times and the dummy once, and derives the task's tests.json."""
    original = sandbox.original()
    if original is None:
        return _keep_existing_tests_json(folder)
    original_results = [
        _test_original(folder, sandbox, original, label=f"the original, run {number} of {repeats}")
        for number in range(1, repeats + 1)
    ]
    dummy = sandbox.solution(archive_with_build_script(_BUILD_DUMMY, sandbox.scratch / "dummy"))
    dummy_result = sandbox.test_for_calibration(dummy, label="a program that does nothing")
    faults.check_built(f"{folder.path.name}: A program that does nothing", dummy_result)

    observations = observations_by_test(original_results, dummy_result)
    content = tests_json.encode(tests_json.calibrated_document(folder.old_document, observations))
    report = TaskReport(
        old_spec=folder.old_spec,
        new_spec=read_task_with_tests(folder.path, content),
        observations=observations,
        branches_without_dummy_results=sorted(dummy_result.eval_json["test_branch_errors"]),
    )
    if not report.counted_tests:
        problem = (
            f"{folder.path.name} has no test that would count. It needs one that the original always passes, "
            "and that a program which does nothing fails."
        )
        raise LeaderboardError("\n".join([problem, *report.details()]))
    return _CalibratedTask(tests_json=content, report_lines=report.lines())


def _test_original(
    folder: TaskFolder, sandbox: TaskSandbox, original: Program, *, label: str
) -> HarnessResult:
    task_id = folder.path.name
    result = sandbox.test_for_calibration(original, label=label)
    if original.comes_from_image:
        faults.check_built(f"{task_id}: The image's {ORIGINAL_IN_IMAGE}", result)
    else:
        faults.check_reference_built(task_id, result)
    faults.check_branches_ran(task_id, result, folder.branches_to_run)
    return result


def _keep_existing_tests_json(folder: TaskFolder) -> _CalibratedTask:
    """Keeps the tests.json of a task without an original. Raises if there is no tests.json either."""
    problem = (
        f"{folder.path.name} has no original program to calibrate with. Give it {REFERENCE_FOLDER}/ with a "
        f"compile.sh, or an image that has {ORIGINAL_IN_IMAGE}."
    )
    if folder.old_tests_json is None:
        raise LeaderboardError(problem)
    warning = f"Warning: {problem} Its {TESTS_FILE} is loaded as it is."
    return _CalibratedTask(tests_json=folder.old_tests_json, report_lines=[warning])


class _CommandWatcher:
    """The sandbox's Watcher for a management command. It prints each stage, and drops programs' output."""

    def __init__(self, task_id: str, *, lease: Lease, progress: Progress) -> None:
        self._task_id = task_id
        self._lease = lease
        self._progress = progress
        self._last_check_time = 0.0

    def show_stage(self, stage: str) -> None:
        self._progress(f"{self._task_id}: {stage}", 0, None)

    def show_output(self, text: str) -> None:
        pass

    def raise_if_cancelled(self) -> None:
        if time.monotonic() - self._last_check_time > _LEASE_CHECK_INTERVAL_SECONDS:
            self._lease.raise_if_lost()
            self._last_check_time = time.monotonic()

"""Gathers a task's test archives, so that a missing one is reported before anything is built."""

from pathlib import Path

from programbench.utils.blob_store import get_blob_dir

from leaderboard.core.display import first_few, shortened
from leaderboard.core.errors import LeaderboardError, RetryableError
from leaderboard.core.names import one_line
from leaderboard.core.suite import Suite
from leaderboard.formats.task_files import (
    BUILD_CONTEXT_FILE,
    REFERENCE_FILE,
    EvaluationSettings,
    branch_archive_name,
)
from leaderboard.models import Task, blobs

_MAX_CAUSE_LENGTH_IN_ERROR = 200


def gather_test_archives(
    task: Task, suite: Suite, evaluation_settings: EvaluationSettings, scratch: Path
) -> Path:
    """Returns a folder that holds tests/<branch>.tar.gz for each branch that is not ignored."""
    stored_files = blobs.files_in(evaluation_settings.files_blob)
    stored_archives = {
        name: blob for name, blob in stored_files.items() if name not in (BUILD_CONTEXT_FILE, REFERENCE_FILE)
    }
    for name, blob in stored_archives.items():
        blobs.write_to(blob.digest, scratch / name)
    # ProgramBench publishes its test archives on Hugging Face. A download sends the task's id there, so it
    # is never tried for a site's own task, whose id may be private.
    needs_download = task.official and not stored_archives
    folder = _download_official_archives(task.id) if needs_download else scratch

    branches = sorted(suite.branches - suite.ignored_branches)
    if not branches:
        raise LeaderboardError(f"{task.id} has no test branches.")
    if folder is None:
        raise _missing_archives_error(task, branches)
    missing_branches = [branch for branch in branches if not (folder / branch_archive_name(branch)).is_file()]
    if missing_branches:
        raise _missing_archives_error(task, missing_branches)
    return folder


def _missing_archives_error(task: Task, branches: list[str]) -> LeaderboardError:
    if task.official:
        advice = "Check PROGRAMBENCH_BLOB_DIR"
    else:
        advice = "Put it in the task's tests/ and run load_tasks"
    return LeaderboardError(
        f"{task.id} has no test archive for the branch {first_few(branches)}. {advice}, then retry."
    )


def _download_official_archives(task_id: str) -> Path | None:
    """Returns the task's folder in ProgramBench's data set, or None if the data set has none."""
    try:
        folder: Path | None = get_blob_dir(task_id)
    except Exception as error:
        # The errors of the Hugging Face client share no narrower base class.
        cause = shortened(one_line(str(error)), _MAX_CAUSE_LENGTH_IN_ERROR)
        raise RetryableError(
            f"The test archives could not be downloaded ({cause}). "
            "Give the worker the network, or set PROGRAMBENCH_BLOB_DIR to a copy."
        ) from None
    return folder

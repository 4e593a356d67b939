"""Finds where a run keeps a large file: among its stored files, or at the address in a `.url` file."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from django.conf import settings

from leaderboard.core.display import first_few
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats import layout
from leaderboard.formats.bundle import Bundle
from leaderboard.formats.optional_files import holds_lfs_pointer
from leaderboard.formats.shards import find_run_files, merge_shards
from leaderboard.formats.text import as_utf8, refuse_lfs_pointer
from scoring.fetch.download import download

SOLUTION_FILE = layout.SOLUTION_FILE
# A run may have this file in place of a solution's archive. The site refuses it, because it names a git
# branch, whose content can change.
_GIT_REFERENCE_FILE = "submission.ref.yaml"
_SOLUTION_FILE_NAMES = (SOLUTION_FILE, f"{SOLUTION_FILE}.url", _GIT_REFERENCE_FILE)

_SHA256_PATTERN = re.compile("[0-9a-f]{64}")
_MAX_URL_OR_HASH_BYTES = 8 * 1024


@dataclass(frozen=True, kw_only=True)
class FileSource:
    """Says where to get one of a run's files. Exactly one of `blob`, `url` and `problem` is set.

    A TaskEvaluation stores these fields as JSON, so their names must not change.
    """

    # The name is the file's path in the run's folder.
    name: str
    # If the file is in this site's storage, this is the SHA-256 that names its blob.
    blob: str = ""
    url: str = ""
    # The download must have this hash. It is blank if the run states none.
    sha256: str = ""
    # A file that cannot be used has the reason here.
    problem: str = ""

    def download_to(self, target: Path, *, max_bytes: int, raise_if_cancelled: Callable[[], None]) -> Path:
        """Downloads the file from its address, checks its hash and returns the target.

        `raise_if_cancelled` is called often during the download, and may raise to cancel it.
        """
        actual_sha256 = download(
            self.url,
            target,
            allowed_origins=settings.LEADERBOARD_FETCH_ORIGINS,
            max_bytes=max_bytes,
            raise_if_cancelled=raise_if_cancelled,
        )
        _check_hash(self.name, stated=self.sha256, actual=actual_sha256)
        return target


def find_source(bundle: Bundle, name: str) -> FileSource | None:
    """Returns the source of a file, or None if the run has neither the file nor an address for it."""
    try:
        stated_sha256 = _read_stated_hash(bundle, name)
        blob = bundle.files.get(name)
        is_lfs_pointer = holds_lfs_pointer(bundle, name)
        if blob is None or is_lfs_pointer:
            url = _read_first_word(bundle, f"{name}.url")
            if url:
                return FileSource(name=name, url=url, sha256=stated_sha256)
        if blob is None:
            return None
        if is_lfs_pointer:
            refuse_lfs_pointer(bundle.read(name), name)
        _check_hash(name, stated=stated_sha256, actual=blob.digest)
    except LeaderboardError as error:
        return FileSource(name=name, problem=str(error))
    return FileSource(name=name, blob=blob.digest)


def find_solution(bundle: Bundle, task_id: str) -> FileSource | None:
    """Returns the source of the task's solution, or None if the run has no solution for the task."""
    source = find_source(bundle, f"{task_id}/{SOLUTION_FILE}")
    reference = f"{task_id}/{_GIT_REFERENCE_FILE}"
    if source is None and reference in bundle.files:
        problem = f"{reference} is refused: it names a git branch, which can change. Send {SOLUTION_FILE}."
        return FileSource(name=reference, problem=problem)
    return source


def find_solutions_folder(bundle: Bundle) -> tuple[Bundle, list[str]]:
    """Returns the files of the run's folder, and the ids of the tasks that have a solution in it.

    A run's tasks may be spread over several folders, called shards. Their files are then returned as one run.
    """
    task_folders = set()
    for name in bundle.files:
        path = PurePosixPath(name)
        is_in_a_folder = len(path.parts) > 1
        if path.name in _SOLUTION_FILE_NAMES and is_in_a_folder:
            task_folders.add(path.parent)
    run_folders = sorted({str(task_folder.parent) for task_folder in task_folders})
    if not run_folders:
        raise LeaderboardError(
            f"{bundle.name} has no solutions. Expected a folder for each task, with its {SOLUTION_FILE}."
        )
    run_bundle = merge_shards(bundle, run_folders)
    if run_bundle is None:
        raise LeaderboardError(
            f"{bundle.name} holds several runs ({first_few(run_folders)}). Evaluate them one at a time."
        )
    task_ids = sorted(task_folder.name for task_folder in task_folders)
    return run_bundle, task_ids


def without_wrapper_folders(bundle: Bundle) -> Bundle:
    """Returns the files of the run's own folder, which an archive may hold inside other folders."""
    return find_run_files(bundle) or bundle


def _read_stated_hash(bundle: Bundle, name: str) -> str:
    """Returns the hash in the `.sha256` file beside the named file, or "" if there is no such file."""
    hash_file = f"{name}.sha256"
    stated_sha256 = _read_first_word(bundle, hash_file).lower()
    if hash_file in bundle.files and not _SHA256_PATTERN.fullmatch(stated_sha256):
        raise LeaderboardError(f"{hash_file} does not hold a SHA-256 hash.")
    return stated_sha256


def _check_hash(name: str, *, stated: str, actual: str) -> None:
    if stated and stated != actual:
        raise LeaderboardError(f"{name} does not match its .sha256, so it is not what was submitted.")


def _read_first_word(bundle: Bundle, name: str) -> str:
    """Returns the first word of a small text file, or "" if the file is missing or empty."""
    if name not in bundle.files:
        return ""
    if bundle.files[name].size > _MAX_URL_OR_HASH_BYTES:
        raise LeaderboardError(f"{name} is too large to be an address or a hash.")
    words = as_utf8(bundle.read(name), name).decode().split()
    return words[0] if words else ""

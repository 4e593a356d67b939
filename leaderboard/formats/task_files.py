"""Packs the files that are needed to evaluate solutions of a task.

They are its test archives, the source of its original program (the reference), and its Docker build context.
"""

import gzip
import tarfile
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.archives import is_clutter
from leaderboard.formats.blobs import CHUNK_BYTES
from leaderboard.formats.bundle import Bundle
from leaderboard.formats.catalogue import TaskSpec

# The build context of a task's Docker image is packed and stored under this name.
BUILD_CONTEXT_FILE = "context.tar.gz"
# A task's folder may hold the source of its original program here, with a compile.sh as in a solution.
REFERENCE_FOLDER = "reference"
# That folder is packed and stored under this name.
REFERENCE_FILE = "reference.tar.gz"
# These are left out of the build context. A solution is built in the task's image, where it must not see the
# tests or the original's source.
_EXCLUDED_FROM_CONTEXT = ("tests", "tests.json", "task.yaml", REFERENCE_FOLDER)
# Every packed file gets this date. It is not 1970, because a build may put the files in a zip, which cannot
# hold a date before 1980.
_FIXED_MTIME = int(datetime(2000, 1, 1, tzinfo=UTC).timestamp())


class EvaluationSettings(msgspec.Struct, frozen=True):
    """How to evaluate a task. An official task that gives no image or test archives uses ProgramBench's."""

    image: str = ""
    # Files with these SHA-256 hashes are removed from a solution before it is built.
    clean_hashes: list[str] = []
    # `files_blob` is the SHA-256 of a stored list of the task's files: its test archives, its reference and
    # its build context.
    files_blob: str = ""


def branch_archive_name(branch: str) -> str:
    """Returns the name of a branch's test archive among a task's files."""
    return f"tests/{branch}.tar.gz"


def add_task_files(folder: Path, spec: TaskSpec, bundle: Bundle) -> None:
    """Adds the test archives, the reference and the build context in a task's folder to the bundle."""
    scratch_archive = bundle.scratch / "packed"
    try:
        for branch in spec.branches:
            ready_archive = folder / branch_archive_name(branch)
            tests_folder = folder / "tests" / branch
            if ready_archive.is_file():
                bundle.add(branch_archive_name(branch), file_chunks(ready_archive))
            elif tests_folder.is_dir():
                write_tar_gz(paths_by_name(tests_folder), scratch_archive)
                bundle.add(branch_archive_name(branch), file_chunks(scratch_archive))
        if (folder / REFERENCE_FOLDER).is_dir():
            write_tar_gz(paths_by_name(folder / REFERENCE_FOLDER), scratch_archive)
            bundle.add(REFERENCE_FILE, file_chunks(scratch_archive))
        context_paths = _build_context_paths(folder)
        if context_paths and not spec.image:
            write_tar_gz(context_paths, scratch_archive)
            bundle.add(BUILD_CONTEXT_FILE, file_chunks(scratch_archive))
    except OSError as error:
        raise LeaderboardError(f"{error.filename or folder.name} cannot be read: {error.strerror}.") from None


def _build_context_paths(folder: Path) -> dict[str, Path]:
    """Returns the paths in the task's Docker build context, by name.

    A task without a Dockerfile of its own gets only the one in its parent folder, if there is one.
    """
    if (folder / "Dockerfile").is_file():
        return {
            name: path for name, path in paths_by_name(folder).items() if name not in _EXCLUDED_FROM_CONTEXT
        }
    return {path.name: path for path in folder.parent.glob("Dockerfile")}


def paths_by_name(folder: Path) -> dict[str, Path]:
    """Returns the paths directly inside a folder, by name."""
    return {path.name: path for path in folder.iterdir()}


def write_tar_gz(paths: Mapping[str, Path], target: Path) -> Path:
    """Writes a .tar.gz that keeps links and modes, and returns its path. Equal files give equal bytes."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with (
        target.open("wb") as file,
        gzip.GzipFile(filename="", mode="wb", compresslevel=1, fileobj=file, mtime=0) as gzip_file,
        tarfile.open(fileobj=gzip_file, mode="w") as archive,
    ):
        for name, path in sorted(paths.items()):
            archive.add(path, name, filter=_normalise_member)
    return target


def _normalise_member(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """Returns the member without its owner and its date, or None to leave it out."""
    file_name = member.name.rpartition("/")[2]
    # A .git folder stays, because tests may need a repository.
    if file_name == "__pycache__" or (is_clutter(file_name) and file_name != ".git"):
        return None
    member.uid = 0
    member.gid = 0
    member.uname = ""
    member.gname = ""
    member.mtime = _FIXED_MTIME
    return member


def file_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk

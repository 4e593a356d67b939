"""What evaluating a task takes, besides its tests' names: its image and its test archives."""

import gzip
import tarfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.archives import is_clutter
from leaderboard.formats.blobs import CHUNK
from leaderboard.formats.bundle import Bundle
from leaderboard.formats.catalogue import TaskSpec

CONTEXT = "context.tar.gz"
# The image is what the solution is built in, so the tests must stay out of it.
_NOT_CONTEXT = ("tests", "tests.json", "task.yaml")


class Recipe(msgspec.Struct, frozen=True):
    """Whatever is blank is taken from the official images and test archives."""

    image: str = ""
    clean_hashes: list[str] = []
    # The blob that lists its test archives and its image's build context.
    files_blob: str = ""


def archive_name(branch: str) -> str:
    return f"tests/{branch}.tar.gz"


def add_task_files(folder: Path, spec: TaskSpec, bundle: Bundle) -> None:
    """A Dockerfile is the task's own, or else one beside all the tasks."""
    try:
        for branch in spec.branches:
            if (archive := folder / archive_name(branch)).is_file():
                bundle.add(archive_name(branch), file_chunks(archive))
            elif (tests := folder / "tests" / branch).is_dir():
                bundle.add(
                    archive_name(branch), file_chunks(pack(contents(tests), bundle.scratch / "packed"))
                )
        if (folder / "Dockerfile").is_file():
            context = {name: path for name, path in contents(folder).items() if name not in _NOT_CONTEXT}
        else:
            context = {path.name: path for path in folder.parent.glob("Dockerfile")}
        if context and not spec.image:
            bundle.add(CONTEXT, file_chunks(pack(context, bundle.scratch / "packed")))
    except OSError as error:
        raise LeaderboardError(f"{error.filename or folder.name} cannot be read: {error.strerror}.") from None


def contents(folder: Path) -> dict[str, Path]:
    return {path.name: path for path in folder.iterdir()}


def pack(paths: Mapping[str, Path], target: Path) -> Path:
    """A .tar.gz that keeps links and modes, and is the same whenever the files are."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with (
        target.open("wb") as file,
        gzip.GzipFile("", "wb", 1, file, mtime=0) as zipped,
        tarfile.open(fileobj=zipped, mode="w") as archive,
    ):
        for name, path in sorted(paths.items()):
            archive.add(path, name, filter=_plain)
    return target


def _plain(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    if (name := member.name.rpartition("/")[2]) == "__pycache__" or (is_clutter(name) and name != ".git"):
        return None
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    # A date that zip files can hold too, since builds make them.
    member.mtime = 946684800
    return member


def file_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            yield chunk

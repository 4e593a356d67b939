"""Copies files into a container and reads files in it. Nothing from a container is unpacked on the host."""

import io
import tarfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath
from typing import Any
from uuid import uuid4

from docker.errors import APIError

from leaderboard.core.display import size
from scoring.sandbox.container import CommandResult, Container
from scoring.sandbox.engine import reporting_engine_faults
from scoring.sandbox.workspace import WORKSPACE

_CHUNK_BYTES = 2**20
_UNPACK_TIMEOUT_SECONDS = 300
# A file arrives inside a tar archive, whose headers and padding do not count towards the file's limit.
_TAR_OVERHEAD_BYTES = 2**16

# The engine gives a mode as Go's `fs.FileMode`. These masks are `ModeDir`, `ModeSymlink` and `ModeType`.
_GO_MODE_DIRECTORY = 1 << 31
_GO_MODE_SYMLINK = 1 << 27
_GO_MODE_NOT_REGULAR = 0x8F280000
# A deletion has this `Kind` in the engine's list of a container's changes.
_CHANGE_KIND_DELETED = 2


class UnreadableFileError(Exception):
    """A file in a container is missing, too large or not a plain file."""


class MissingFileError(UnreadableFileError):
    """A container has no file at the path."""


class ContainerFiles:
    """The file system of a container. It can still be read after the container has stopped."""

    def __init__(self, container: Container) -> None:
        self._container = container
        self._api = container.engine.api

    def copy_in(self, local_file: Path, container_path: str) -> None:
        target = PurePosixPath(container_path)
        header = tarfile.TarInfo(target.name)
        header.size = local_file.stat().st_size
        header.mode = 0o644
        with reporting_engine_faults("copying a file in"):
            self._api.put_archive(self._container.id, str(target.parent), _tar_chunks(header, local_file))

    def unpack_into_workspace(self, archive: Path) -> CommandResult:
        """Unpacks a .tar.gz into the workspace, and returns the result of the tar command.

        The container's own tar is used, because Docker refuses the links that real test archives contain.
        """
        copy_path = f"/{uuid4().hex}.tar.gz"
        self.copy_in(archive, copy_path)
        script = f"tar -C {WORKSPACE} -xzf {copy_path}; code=$?; rm -f {copy_path}; exit $code"
        return self._container.run(["bash", "-c", script], timeout=_UNPACK_TIMEOUT_SECONDS)

    def read(self, path: str, *, max_bytes: int) -> bytes:
        """Returns the content of a plain file, or raises UnreadableFileError."""
        with reporting_engine_faults("copying a file out"):
            chunks, stat = self._open_as_tar(path)
            with closing(chunks):
                if stat["mode"] & _GO_MODE_NOT_REGULAR:
                    raise UnreadableFileError(f"{path} is not a plain file.")
                tar_bytes = bytearray()
                for chunk in chunks:
                    tar_bytes += chunk
                    # The size in `stat` is not trusted alone, because a running program can enlarge the file.
                    received_bytes = len(tar_bytes) - _TAR_OVERHEAD_BYTES
                    if stat["size"] > max_bytes or received_bytes > max_bytes:
                        raise UnreadableFileError(f"{path} is over {size(max_bytes)}, the limit for it.")
        try:
            return _first_file_in(tar_bytes)
        except tarfile.TarError:
            raise UnreadableFileError(f"{path} changed while it was read.") from None

    def is_folder(self, path: str) -> bool:
        return self._has_mode(path, _GO_MODE_DIRECTORY)

    def is_link(self, path: str) -> bool:
        return self._has_mode(path, _GO_MODE_SYMLINK)

    def _has_mode(self, path: str, mask: int) -> bool:
        with reporting_engine_faults("looking at a file"), suppress(UnreadableFileError):
            chunks, stat = self._open_as_tar(path)
            chunks.close()
            return bool(stat["mode"] & mask)
        return False

    def changed_paths(self) -> dict[str, bool]:
        """Returns the paths that the container has added, changed or deleted, compared with its image.

        A path's value is False if it was deleted, and otherwise True.
        """
        with reporting_engine_faults("listing a container's changes"):
            changes = self._api.diff(self._container.id) or ()
        return {change["Path"]: change["Kind"] != _CHANGE_KIND_DELETED for change in changes}

    def _open_as_tar(self, path: str) -> tuple[Any, dict[str, Any]]:
        """Returns the chunks of a tar archive of the path, and the engine's `stat` of the path."""
        try:
            chunks, stat = self._api.get_archive(self._container.id, path)
        except APIError:
            # The engine gives the same error for a missing file and a missing container, so the container is
            # checked first.
            self._container.raise_if_disturbed()
            raise MissingFileError(f"There is no file {path}.") from None
        return chunks, stat


def _tar_chunks(header: tarfile.TarInfo, local_file: Path) -> Iterator[bytes]:
    """Yields a tar archive of one file, without holding the file in memory."""
    yield header.tobuf()
    with local_file.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
    # Zeros fill the file's last block, and two blocks of zeros end the archive.
    padding_bytes = -header.size % tarfile.BLOCKSIZE
    yield bytes(padding_bytes + 2 * tarfile.BLOCKSIZE)


def _first_file_in(tar_bytes: bytearray) -> bytes:
    """Returns the content of a tar archive's first member, or nothing if that is not a plain file."""
    with tarfile.open(fileobj=io.BytesIO(tar_bytes)) as archive:
        member = archive.next()
        if member is None or not member.isreg():
            return b""
        file = archive.extractfile(member)
        return file.read() if file else b""

"""Streams the files of a solution's submission.tar.gz, within limits. Nothing is written to disk or run."""

import gzip
import io
import re
import tarfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import IO, Any, cast

from leaderboard.core.display import size
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import printable
from leaderboard.formats.archives import DAMAGED_ARCHIVE_ERRORS, StrictTarInfo
from leaderboard.formats.blobs import CHUNK_BYTES
from leaderboard.formats.text import is_lfs_pointer

# An archive that is over one of these limits is refused. Folders and `.git` count towards them.
MAX_ENTRIES = 20_000
MAX_EXPANDED_BYTES = 512 * 2**20
MAX_PATH_LENGTH = 1024
# A larger text file is listed and its lines are counted, but its text is not kept.
MAX_TEXT_BYTES = 2 * 2**20

_GZIP_MAGIC = b"\x1f\x8b"
# As in git, a file is binary if it has a zero byte within this many bytes of its start.
_BINARY_TEST_BYTES = 8000
# tarfile keeps all of an entry's headers in memory, so together they may have only this size.
_MAX_HEADERS_BYTES = 2**18
# Global headers apply to every later entry, so tarfile keeps them. An archive may have this many.
_MAX_GLOBAL_HEADERS = 100
# gzip is slow on input that decompresses to almost nothing. So an archive is refused once the compressed
# bytes read from it are more than twice the decompressed bytes so far, plus this allowance.
_MAX_READ_AHEAD_BYTES = 4 * CHUNK_BYTES
_NOT_PRINTABLE_ASCII = re.compile(r"[^ -~]")


class UnreadableSolutionError(LeaderboardError):
    """A solution's archive is damaged or over a limit.

    The message quotes nothing from the archive, so it is safe to show even if the solution is private.
    """


class FileKind(StrEnum):
    TEXT = "text"
    BINARY = "binary"
    # A symbolic or hard link is never followed.
    LINK = "link"
    # A special file is a device or a named pipe.
    SPECIAL = "special"


@dataclass(frozen=True, kw_only=True)
class SolutionFile:
    """One entry of a solution's archive, other than a folder."""

    # The path is printable, and has no leading `./` or `/`. It may contain `..`, so never open it.
    path: str
    kind: FileKind
    size: int = 0
    # Only a text file has a count of lines.
    line_count: int | None = None
    link_target: str = ""
    # The content is None unless this is a text file of at most MAX_TEXT_BYTES.
    content: bytes | None = None
    # A text or binary file has its first bytes here, which tell what sort of file it is.
    first_bytes: bytes = b""

    @cached_property
    def text(self) -> str | None:
        """Returns the content with Unix line ends. Remove any API keys from it before showing it."""
        if self.content is None:
            return None
        return self.content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def read_solution(chunks: Iterable[bytes]) -> Iterator[SolutionFile]:
    """Yields the files of an archive that comes in chunks, in its own order and without those of `.git`.

    A path may come more than once, and unpacking would keep the last. UnreadableSolutionError can be raised
    after some files have been yielded.
    """
    try:
        yield from _read_entries(_ExpandedStream(chunks))
    except DAMAGED_ARCHIVE_ERRORS:
        raise UnreadableSolutionError("The archive is damaged, cut off or not a .tar.gz.") from None


class _ChunkStream(io.RawIOBase):
    """Presents chunks of bytes as a file that can be read once."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._unread = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._unread:
            self._unread = memoryview(next(self._chunks, b""))
        count = min(len(buffer), len(self._unread))
        buffer[:count] = self._unread[:count]
        self._unread = self._unread[count:]
        return count


class _ExpandedStream:
    """The decompressed bytes of a .tar.gz, or the bytes of a plain tar, as a file that can be read once.

    It refuses to be read past `max_position`. The caller moves that forward for each entry, which limits the
    size of the next entry's headers.
    """

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self.max_position = _MAX_HEADERS_BYTES
        self._position = 0
        source = io.BufferedReader(_ChunkStream(self._checked_chunks(chunks)))
        first_bytes = source.peek()
        if is_lfs_pointer(first_bytes):
            raise UnreadableSolutionError("The run has only a Git LFS pointer in place of the archive.")
        self._tar = gzip.GzipFile(fileobj=source) if first_bytes.startswith(_GZIP_MAGIC) else source

    def _checked_chunks(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Yields the chunks, but refuses input that expands to almost nothing, as gzip reads that slowly."""
        input_bytes = 0
        for chunk in chunks:
            if input_bytes > 2 * self._position + _MAX_READ_AHEAD_BYTES:
                raise tarfile.ReadError("the input expands to nothing")
            input_bytes += len(chunk)
            yield chunk

    def read(self, byte_count: int) -> bytes:
        if self._position > self.max_position:
            raise tarfile.ReadError("an entry's headers are too large")
        data = self._tar.read(byte_count)
        self._position += len(data)
        return data


def _read_entries(stream: _ExpandedStream) -> Iterator[SolutionFile]:
    entry_count = 0
    stated_bytes = 0
    with tarfile.open(
        fileobj=cast(IO[bytes], stream), mode="r|", tarinfo=StrictTarInfo, encoding="utf-8"
    ) as archive:
        for entry in iter(archive.next, None):
            # TarFile would otherwise keep every entry's header in memory until it closes.
            archive.members.clear()  # type: ignore[attr-defined]
            if entry.size < 0 or len(archive.pax_headers) > _MAX_GLOBAL_HEADERS:
                raise tarfile.ReadError("a header has an impossible size")
            entry_count += 1
            stated_bytes += entry.size
            # `archive.offset` is where this entry ends, so a decompression bomb is refused before it is
            # expanded. The stated sizes count too, because a sparse file is larger than its place in the
            # archive.
            _check_limits(entry, entry_count, expanded_bytes=max(stated_bytes, archive.offset))
            stream.max_position = archive.offset + _MAX_HEADERS_BYTES
            parts = [part for part in entry.name.split("/") if part not in ("", ".")]
            if not entry.isdir() and ".git" not in parts:
                yield _read_file(archive, entry, path=_escaped("/".join(parts)) or ".")
    # gzip verifies its checksum only at the very end, so the padding after the last entry is read too.
    stream.read(CHUNK_BYTES)


def _check_limits(entry: tarfile.TarInfo, entry_count: int, *, expanded_bytes: int) -> None:
    if entry_count > MAX_ENTRIES:
        problem = f"has over {MAX_ENTRIES:,} entries"
    elif expanded_bytes > MAX_EXPANDED_BYTES:
        problem = f"expands to over {size(MAX_EXPANDED_BYTES)}"
    elif max(len(entry.name), len(entry.linkname)) > MAX_PATH_LENGTH:
        problem = f"has a path of over {MAX_PATH_LENGTH:,} characters"
    else:
        return
    raise UnreadableSolutionError(f"The archive {problem}, which is more than this site reads.")


def _escaped(name: str) -> str:
    r"""Writes a name's unprintable characters as escapes, such as `\x1b`.

    If they all became one placeholder, two different files could end up with the same name.
    """

    def escape(match: re.Match[str]) -> str:
        character = match[0]
        if character.isprintable() and printable(character) == character:
            return character
        return "".join(f"\\x{byte:02x}" for byte in character.encode(errors="surrogateescape"))

    return _NOT_PRINTABLE_ASCII.sub(escape, name)


def _read_file(archive: tarfile.TarFile, entry: tarfile.TarInfo, *, path: str) -> SolutionFile:
    if entry.issym() or entry.islnk():
        return SolutionFile(path=path, kind=FileKind.LINK, link_target=_escaped(entry.linkname))
    stream = archive.extractfile(entry) if entry.isreg() else None
    if stream is None:
        return SolutionFile(path=path, kind=FileKind.SPECIAL)
    first_bytes = stream.read(_BINARY_TEST_BYTES)
    if b"\0" in first_bytes:
        return SolutionFile(path=path, kind=FileKind.BINARY, size=entry.size, first_bytes=first_bytes)
    if entry.size <= MAX_TEXT_BYTES:
        content = first_bytes + stream.read()
        line_count = _count_lines(content, stream)
    else:
        content = None
        line_count = _count_lines(first_bytes, stream)
    return SolutionFile(
        path=path,
        kind=FileKind.TEXT,
        size=entry.size,
        line_count=line_count,
        content=content,
        first_bytes=first_bytes,
    )


def _count_lines(start: bytes, rest: IO[bytes]) -> int:
    """Counts the lines of a file whose start has been read. A last line without a line end counts too."""
    line_ends = 0
    last_line_is_open = False
    chunk = start
    while chunk:
        line_ends += chunk.count(b"\n")
        last_line_is_open = not chunk.endswith(b"\n")
        chunk = rest.read(CHUNK_BYTES)
    return line_ends + int(last_line_is_open)

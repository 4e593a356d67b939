"""Unpacks an upload once, into a scratch folder that holds each of its files as a blob."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from zstandard import ZstdCompressor

from leaderboard.core.display import first_few, shortened, size
from leaderboard.core.errors import LeaderboardError, as_storage_error
from leaderboard.core.names import printable
from leaderboard.formats import archives
from leaderboard.formats.blobs import (
    CHUNK_BYTES,
    new_compressor,
    read_blob,
    read_blob_start,
    read_checked_blob,
    write_blob,
)
from leaderboard.formats.limits import LimitError, Limits

MAX_NAME_LENGTH = 1024
# An archive that unpacks to more than this many times its own size is refused as a decompression bomb. The
# ratio is used because a .tar.gz does not state its unpacked size.
MAX_COMPRESSION_RATIO = 200
# Any archive may unpack to this size, whatever its compression ratio.
_ALWAYS_ALLOWED_BYTES = 2**30
# A member is a file, folder or link in an upload. After this many, which is more than an ordinary run has,
# unpacking pauses to count them all. An archive with too many members is thus refused early.
_MEMBERS_BEFORE_COUNTING = 3000
_MAX_FILE_NAME_LENGTH_IN_ERROR = 100
_MAX_CAUSE_LENGTH_IN_ERROR = 200

# A progress callback gets the stage's name, how much of it is done, and its total if that is known.
Progress = Callable[[str, int, int | None], None]


def no_progress(stage: str, done: int, total: int | None) -> None:
    """Ignores a progress report, for callers that show no progress."""


class Blob(NamedTuple):
    """The SHA-256 and the uncompressed size of a file's content."""

    digest: str
    size: int


@dataclass(frozen=True)
class Bundle:
    """The files of one upload. Their content is in the scratch folder, or else in the site's storage."""

    name: str
    scratch: Path
    limits: Limits
    # Each file's path inside the upload maps to its blob.
    files: dict[str, Blob] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    # This function opens a blob that is not in the scratch folder, given its digest.
    open_stored_blob: Callable[[str], IO[bytes]] | None = None

    @property
    def content_hash(self) -> str:
        """Returns a hash of the files' paths and content, which does not depend on how they were packed.

        If there is only one file, its path is left out, so renaming it does not change the hash.
        """
        is_lone_file = len(self.files) == 1
        lines = []
        for file_name, blob in sorted(self.files.items()):
            hashed_name = "" if is_lone_file else file_name
            lines.append(f"{blob.digest} {hashed_name}\n")
        return hashlib.sha256("".join(lines).encode()).hexdigest()

    def open(self, file_name: str) -> IO[bytes]:
        """Opens a file's blob, which is still compressed."""
        digest = self.files[file_name].digest
        if self.open_stored_blob and not self.has_in_scratch(digest):
            return self.open_stored_blob(digest)
        return (self.scratch / digest).open("rb")

    def has_in_scratch(self, digest: str) -> bool:
        return (self.scratch / digest).exists()

    def chunks(self, file_name: str) -> Iterator[bytes]:
        """Yields a file's content. A file from storage is checked against its digest as it is read."""
        digest = self.files[file_name].digest
        with self.open(file_name) as file:
            yield from read_blob(file) if self.has_in_scratch(digest) else read_checked_blob(file, digest)

    def add(self, file_name: str, chunks: Iterable[bytes], compressor: ZstdCompressor | None = None) -> Blob:
        """Writes a file's content to the scratch folder as a blob, and lists the file in the bundle."""
        # A blob is named by its digest, which is known only after it has been written.
        temporary_path = self.scratch / "incoming"
        with temporary_path.open("wb") as target:
            digest, content_size = write_blob(chunks, target, compressor)
        blob = Blob(digest=digest, size=content_size)
        self.files[file_name] = blob
        temporary_path.replace(self.scratch / digest)
        return blob

    def read(self, file_name: str) -> bytes:
        """Returns a file's whole content, or raises a LimitError if it is too large to be parsed."""
        blob = self.files[file_name]
        if blob.size > self.limits.parsed_bytes:
            raise LimitError(f"{file_name} is over {size(self.limits.parsed_bytes)}.", "PARSED_BYTES")
        if self.has_in_scratch(blob.digest):
            # A file that was just unpacked needs no check, and reading it in one piece saves a copy.
            with self.open(file_name) as file:
                return read_blob_start(file, blob.size)
        return b"".join(self.chunks(file_name))

    def subfolder(self, folder: str) -> "Bundle":
        """Returns a bundle of the files in one folder. `folder` must be empty or end with a slash."""
        files = {
            file_name.removeprefix(folder): blob
            for file_name, blob in self.files.items()
            if file_name.startswith(folder)
        }
        return replace(self, files=files)


def unpack(
    path: Path, upload_name: str, scratch: Path, limits: Limits, progress: Progress = no_progress
) -> Bundle:
    """Returns a folder, an archive or a lone file as a bundle. Messages call it `upload_name`."""
    bundle = Bundle(name=upload_name, scratch=scratch, limits=limits)
    try:
        _Unpacker(bundle, progress).unpack(path)
    except archives.DAMAGED_ARCHIVE_ERRORS as error:
        cause = shortened(printable(str(error)), _MAX_CAUSE_LENGTH_IN_ERROR)
        raise LeaderboardError(f"{upload_name} is damaged or cut off ({cause}). Pack it again.") from None
    except OSError as error:
        if error.filename and Path(error.filename).is_relative_to(path):
            unreadable_file = Path(upload_name, Path(error.filename).relative_to(path))
            raise LeaderboardError(f"{unreadable_file} cannot be read: {error.strerror}.") from None
        summary = f"{upload_name} could not be unpacked"
        raise as_storage_error(error, summary) or LeaderboardError(f"{summary}: {error.strerror}.") from None
    return bundle


class _Unpacker:
    """Adds an upload's members to a bundle, and stops at the first limit that they exceed."""

    def __init__(self, bundle: Bundle, progress: Progress) -> None:
        self.bundle = bundle
        self.limits = bundle.limits
        self.progress = progress
        self.compressor = new_compressor()
        self.unpacked_bytes = 0
        self.max_bytes = self.limits.unpacked_bytes
        # When `max_bytes` is exceeded, the error names this LEADERBOARD_MAX_ setting as the one to raise.
        self.max_bytes_setting = "UNPACKED_BYTES"

    def unpack(self, path: Path) -> None:
        if path.is_file():
            plausible_bytes = max(_ALWAYS_ALLOWED_BYTES, MAX_COMPRESSION_RATIO * path.stat().st_size)
            self.max_bytes = min(self.max_bytes, plausible_bytes)
        link_names = []
        for count, member in enumerate(archives.read_members(path, self.bundle.name, self.limits), 1):
            self._check_member_count(count, path)
            if member.is_lone_file and self.limits.parsed_bytes < self.max_bytes:
                self.max_bytes = self.limits.parsed_bytes
                self.max_bytes_setting = "PARSED_BYTES"
            self._check_room_for(member.size)
            file_name = self._clean_name(member.name)
            if not file_name:
                # A skipped member counts towards the limit, because a .tar.gz decompresses it anyway.
                self.unpacked_bytes += member.size
            elif member.stream:
                self.bundle.add(file_name, self._read_chunks(member.stream), self.compressor)
            elif member.is_link:
                link_names.append(file_name)
            self.progress("Unpacking", count, None)
        if link_names:
            self.bundle.warnings.append(
                f"Links are not followed, so these were left out: {first_few(link_names)}."
            )

    def _check_member_count(self, count_so_far: int, path: Path) -> None:
        has_too_many = count_so_far > self.limits.members
        if not has_too_many and count_so_far == _MEMBERS_BEFORE_COUNTING:
            # Counting the members is many times quicker than unpacking them.
            members = archives.read_members(path, self.bundle.name, self.limits)
            members_over_limit = islice(members, self.limits.members, None)
            has_too_many = next(members_over_limit, None) is not None
        if has_too_many:
            raise LimitError(f"{self.bundle.name} has over {self.limits.members:,} members.", "MEMBERS")

    def _clean_name(self, member_name: str) -> str | None:
        """Returns a member's name as a relative path with forward slashes, or None to skip the member."""
        name = printable(member_name).replace("\\", "/").replace("\n", " ")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        short_name = shortened(name, _MAX_FILE_NAME_LENGTH_IN_ERROR)
        if ".." in parts:
            raise LeaderboardError(f"{self.bundle.name} has a member that points outside it: {short_name}")
        if len(name) > MAX_NAME_LENGTH:
            raise LeaderboardError(f"The name {short_name} is over {MAX_NAME_LENGTH:,} characters long.")
        if len(parts) > self.limits.nesting:
            raise LimitError(f"{short_name} is over {self.limits.nesting} folders deep.", "NESTING")
        if any(map(archives.is_clutter, parts)):
            return None
        return "/".join(parts)

    def _read_chunks(self, stream: IO[bytes]) -> Iterator[bytes]:
        while chunk := stream.read(CHUNK_BYTES):
            self._check_room_for(len(chunk))
            self.unpacked_bytes += len(chunk)
            yield chunk

    def _check_room_for(self, byte_count: int) -> None:
        if self.unpacked_bytes + byte_count <= self.max_bytes:
            return
        problem = f"{self.bundle.name} unpacks to over {size(self.max_bytes)}"
        # A limit that is not a setting comes from MAX_COMPRESSION_RATIO, which an admin cannot raise.
        limit_is_a_setting = self.max_bytes in (self.limits.unpacked_bytes, self.limits.parsed_bytes)
        if limit_is_a_setting:
            raise LimitError(f"{problem}.", self.max_bytes_setting)
        raise LeaderboardError(
            f"{problem}, which is over {MAX_COMPRESSION_RATIO} times its size: the limit for an archive."
        )

"""An upload's files, taken once into a scratch folder as blobs."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from leaderboard.core.display import first_few, shortened, size
from leaderboard.core.errors import LeaderboardError, as_storage_error
from leaderboard.core.names import printable
from leaderboard.formats import archives
from leaderboard.formats.blobs import CHUNK, read_blob, write_blob
from leaderboard.formats.limits import LimitError, Limits

MAX_NAME_LENGTH = 1024
# A .tar.gz does not state its size, so a bomb is told by how much it has grown.
MAX_RATIO = 200
_ANY_RATIO_BYTES = 2**30
_COUNT_AHEAD_AT = 3000

# Called with the stage, how much of it is done, and how much there is if that is known.
Progress = Callable[[str, int, int | None], None]


def no_progress(stage: str, done: int, total: int | None) -> None:
    pass


class Blob(NamedTuple):
    digest: str
    size: int


@dataclass(frozen=True)
class Bundle:
    name: str
    scratch: Path
    limits: Limits
    files: dict[str, Blob] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    # Opens a blob that is not in the scratch folder.
    elsewhere: Callable[[str], IO[bytes]] | None = None

    @property
    def content_hash(self) -> str:
        """The same however the files were packed, and whatever a lone file is called."""
        lone = len(self.files) == 1
        lines = [f"{blob.digest} {'' if lone else name}\n" for name, blob in sorted(self.files.items())]
        return hashlib.sha256("".join(lines).encode()).hexdigest()

    def open(self, name: str) -> IO[bytes]:
        """The blob, still compressed."""
        path = self.scratch / self.files[name].digest
        return self.elsewhere(path.name) if self.elsewhere and not path.exists() else path.open("rb")

    def add(self, name: str, chunks: Iterable[bytes]) -> Blob:
        incoming = self.scratch / "incoming"
        with incoming.open("wb") as target:
            blob = self.files[name] = Blob(*write_blob(chunks, target))
        incoming.replace(self.scratch / blob.digest)
        return blob

    def read(self, name: str) -> bytes:
        if self.files[name].size > self.limits.parsed_bytes:
            raise LimitError(f"{name} is over {size(self.limits.parsed_bytes)}.", "PARSED_BYTES")
        with self.open(name) as file:
            return b"".join(read_blob(file))

    def below(self, folder: str) -> "Bundle":
        """The files in a folder, which is empty or ends with a slash."""
        inside = {
            name.removeprefix(folder): blob for name, blob in self.files.items() if name.startswith(folder)
        }
        return replace(self, files=inside)


def unpack(path: Path, name: str, scratch: Path, limits: Limits, progress: Progress = no_progress) -> Bundle:
    try:
        return _Unpacker(Bundle(name, scratch, limits), progress).take(path)
    except archives.DAMAGE as error:
        cause = shortened(printable(str(error)), 200)
        raise LeaderboardError(f"{name} is damaged or cut off ({cause}). Pack it again.") from None
    except OSError as error:
        if error.filename and Path(error.filename).is_relative_to(path):
            inner = Path(name, Path(error.filename).relative_to(path))
            raise LeaderboardError(f"{inner} cannot be read: {error.strerror}.") from None
        summary = f"{name} could not be unpacked"
        raise as_storage_error(error, summary) or LeaderboardError(f"{summary}: {error.strerror}.") from None


class _Unpacker:
    def __init__(self, bundle: Bundle, progress: Progress) -> None:
        self.bundle, self.limits, self.progress = bundle, bundle.limits, progress
        self.unpacked, self.room = 0, self.limits.unpacked_bytes
        self.setting = "UNPACKED_BYTES"

    def take(self, path: Path) -> Bundle:
        links = []
        if path.is_file():
            self.room = min(self.room, max(_ANY_RATIO_BYTES, MAX_RATIO * path.stat().st_size))
        for count, member in enumerate(archives.members(path, self.bundle.name, self.limits), 1):
            if count > self.limits.members or (count == _COUNT_AHEAD_AT and self._has_too_many(path)):
                raise LimitError(f"{self.bundle.name} has over {self.limits.members:,} members.", "MEMBERS")
            if member.is_alone and self.limits.parsed_bytes < self.room:
                self.room, self.setting = self.limits.parsed_bytes, "PARSED_BYTES"
            self._check_room(member.size)
            if not (name := self._clean(member.name)):
                self.unpacked += member.size
            elif member.stream:
                self.bundle.add(name, self._chunks(member.stream))
            elif member.is_link:
                links.append(name)
            self.progress("Unpacking", count, None)
        if links:
            self.bundle.warnings.append(
                f"Links are not followed, so these were left out: {first_few(links)}."
            )
        return self.bundle

    def _has_too_many(self, path: Path) -> bool:
        """Counting is many times quicker than unpacking."""
        rest = islice(archives.members(path, self.bundle.name, self.limits), self.limits.members, None)
        return next(rest, None) is not None

    def _clean(self, raw: str) -> str | None:
        name = printable(raw).replace("\\", "/").replace("\n", " ")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        shown = shortened(name, 100)
        if ".." in parts:
            raise LeaderboardError(f"{self.bundle.name} has a member that points outside it: {shown}")
        if len(name) > MAX_NAME_LENGTH:
            raise LeaderboardError(f"The name {shown} is over {MAX_NAME_LENGTH:,} characters long.")
        if len(parts) > self.limits.nesting:
            raise LimitError(f"{shown} is over {self.limits.nesting} folders deep.", "NESTING")
        return None if any(map(archives.is_clutter, parts)) else "/".join(parts)

    def _chunks(self, stream: IO[bytes]) -> Iterator[bytes]:
        while chunk := stream.read(CHUNK):
            self._check_room(len(chunk))
            self.unpacked += len(chunk)
            yield chunk

    def _check_room(self, more: int) -> None:
        if self.unpacked + more <= self.room:
            return
        problem = f"{self.bundle.name} unpacks to over {size(self.room)}"
        if self.room in (self.limits.unpacked_bytes, self.limits.parsed_bytes):
            raise LimitError(f"{problem}.", self.setting)
        raise LeaderboardError(
            f"{problem}, which is over {MAX_RATIO} times its size: the limit for an archive."
        )

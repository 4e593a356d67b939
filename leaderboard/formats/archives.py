"""Streams the files of a folder, a .zip or a .tar.gz. A member's name is never used as a path on disk."""

import gzip
import os
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple, Self, cast

from leaderboard.core.display import size
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.limits import LimitError, Limits
from leaderboard.formats.text import refuse_lfs_pointer

# The standard library raises these errors on a damaged archive.
DAMAGED_ARCHIVE_ERRORS = (
    tarfile.TarError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    struct.error,
    EOFError,
    ValueError,
    OverflowError,
    RecursionError,
    NotImplementedError,
)
ZIP_MAGIC = b"PK\x03\x04"
# Other compression methods, such as bzip2, are refused, because zipfile unpacks them with no bound on memory.
SAFE_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)

_CLUTTER_NAMES = {".git", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}
_EMPTY_ZIP_MAGIC = b"PK\x05\x06"
_GZIP_MAGIC = b"\x1f\x8b"
# A format's magic is the bytes with which every file of that format starts.
_UNSUPPORTED_FORMAT_BY_MAGIC = {
    b"7z\xbc\xaf": "7z",
    b"Rar!": "RAR",
    b"\xfd7zXZ": "xz",
    b"BZh": "bzip2",
    b"(\xb5/\xfd": "zstd",
}

_TAR_MAGIC = b"ustar"
_TAR_MAGIC_OFFSET = 257
# Extended headers, such as long names, need limits, because tarfile reads them into memory whole.
_MAX_TAR_HEADER_BYTES = 64 * 2**10
_MAX_PAX_HEADERS = 100
# At most this much is read after a tar's last member, to reach gzip's checksum.
_MAX_TAR_PADDING_BYTES = 16 * 2**20

# A zip may understate its number of members, so the number is also estimated from the size of its index.
_ZIP_INDEX_BYTES_PER_MEMBER = 512
_ZIP_ENCRYPTED_FLAG = 1
# The upper half of a zip member's external attributes is its Unix mode.
ZIP_MODE_SHIFT = 16


class Member(NamedTuple):
    """One file, folder, link or device in an upload."""

    name: str
    # This is the unpacked size in bytes. It is 0 if it is not known in advance, as for `results.csv.gz`.
    size: int = 0
    # Only a regular file has a stream.
    stream: IO[bytes] | None = None
    is_link: bool = False
    # A lone file is an upload that is not an archive. It is parsed whole, so `Limits.parsed_bytes` applies.
    is_lone_file: bool = False


def is_clutter(file_name: str) -> bool:
    """Returns whether git or an operating system left this file or folder behind."""
    return file_name in _CLUTTER_NAMES or file_name.startswith("._")


def read_members(path: Path, upload_name: str, limits: Limits) -> Iterator[Member]:
    """Yields the members of a folder or an archive, or else the file itself.

    A member's stream can be read only until the next member is taken.
    """
    if path.is_dir():
        yield from _folder_members(path)
        return
    file_size = path.stat().st_size
    limits.check_upload(upload_name, file_size)
    with path.open("rb") as file:
        first_block = _peek_first_block(file)
        refuse_lfs_pointer(first_block, upload_name)
        for magic, format_name in _UNSUPPORTED_FORMAT_BY_MAGIC.items():
            if first_block.startswith(magic):
                raise LeaderboardError(
                    f"{upload_name} is a {format_name} file. Pack the results as a .zip or a .tar.gz."
                )
        if first_block.startswith((ZIP_MAGIC, _EMPTY_ZIP_MAGIC)):
            yield from _zip_members(file, upload_name, limits)
        elif first_block.startswith(_GZIP_MAGIC):
            yield from _gzip_members(file, upload_name, limits)
        elif _is_tar(first_block):
            yield from _tar_members(file, limits)
        else:
            yield Member(name=upload_name, size=file_size, stream=file, is_lone_file=True)


def _peek_first_block(file: IO[bytes]) -> bytes:
    first_block = file.read(tarfile.BLOCKSIZE)
    file.seek(0)
    return first_block


def _folder_members(root: Path) -> Iterator[Member]:
    resolved_root = root.resolve()

    # os.walk would otherwise skip a folder that it cannot read, and say nothing.
    def raise_error(error: OSError) -> None:
        raise error

    for folder, subfolders, file_names in os.walk(root, onerror=raise_error):
        subfolders[:] = sorted(subfolder for subfolder in subfolders if not is_clutter(subfolder))
        folder_path = Path(folder)
        folder_parts = folder_path.relative_to(root).parts
        for child_name in [*subfolders, *sorted(file_names)]:
            path = folder_path / child_name
            member_name = "/".join([*folder_parts, child_name])
            if path.is_file() and not _links_outside(path, resolved_root):
                with path.open("rb") as file:
                    yield Member(name=member_name, size=path.stat().st_size, stream=file)
            else:
                yield Member(name=member_name, is_link=path.is_symlink())


def _links_outside(path: Path, resolved_root: Path) -> bool:
    return path.is_symlink() and not path.resolve().is_relative_to(resolved_root)


def _zip_members(file: IO[bytes], upload_name: str, limits: Limits) -> Iterator[Member]:
    _check_zip_member_count(file, upload_name, limits)
    with zipfile.ZipFile(file) as archive:
        if "[Content_Types].xml" in archive.namelist():
            # An Excel workbook is a zip too, but it is read as one file.
            file.seek(0)
            yield Member(name=upload_name, stream=file, is_lone_file=True)
            return
        if sum(info.file_size for info in archive.infolist()) > limits.unpacked_bytes:
            raise LimitError(
                f"{upload_name} unpacks to over {size(limits.unpacked_bytes)}.", "UNPACKED_BYTES"
            )
        for info in archive.infolist():
            is_link = stat.S_ISLNK(info.external_attr >> ZIP_MODE_SHIFT)
            is_folder = info.filename.endswith(("/", "\\"))
            if is_link or is_folder:
                yield Member(name=info.filename, is_link=is_link)
            elif info.flag_bits & _ZIP_ENCRYPTED_FLAG:
                raise LeaderboardError(f"{upload_name} is encrypted. Pack it again without a password.")
            elif info.compress_type not in SAFE_ZIP_METHODS:
                raise LeaderboardError(
                    f"{upload_name} uses an unusual compression. Pack it again with Deflate."
                )
            elif info.header_offset < 0:
                raise zipfile.BadZipFile("its start is missing")
            else:
                with archive.open(info) as stream:
                    yield Member(name=info.filename, size=info.file_size, stream=stream)


def _check_zip_member_count(file: IO[bytes], upload_name: str, limits: Limits) -> None:
    """Refuses a zip with too many members, before ZipFile loads its whole index into memory."""
    end_record = zipfile._EndRecData(file)  # type: ignore[attr-defined]
    if not end_record:
        return
    # The fifth and sixth fields of a zip's end record are its number of members and the size of its index.
    stated_count, index_bytes = end_record[4:6]
    if max(stated_count, index_bytes // _ZIP_INDEX_BYTES_PER_MEMBER) > limits.members:
        raise LimitError(f"{upload_name} has over {limits.members:,} members.", "MEMBERS")


def _is_tar(first_block: bytes) -> bool:
    # A text file could have "ustar" at the same offset by chance, but it would have no zero bytes.
    return first_block.startswith(_TAR_MAGIC, _TAR_MAGIC_OFFSET) and b"\0" in first_block[:_TAR_MAGIC_OFFSET]


def _gzip_members(file: IO[bytes], upload_name: str, limits: Limits) -> Iterator[Member]:
    with cast(IO[bytes], gzip.GzipFile(fileobj=file)) as stream:
        if _is_tar(_peek_first_block(stream)):
            yield from _tar_members(stream, limits)
        else:
            yield Member(name=upload_name.removesuffix(".gz"), stream=stream, is_lone_file=True)


class StrictTarInfo(tarfile.TarInfo):
    """A tar header that raises an error if it is damaged or has an impossible size."""

    # `frombuf` is not overridden, because recent versions of Python read headers without calling it.
    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.EOFHeaderError:  # type: ignore[attr-defined]
            # A block of zeros is the archive's proper end.
            raise
        except tarfile.HeaderError as error:
            # tarfile would mistake a damaged header for the archive's end, and silently drop the rest.
            raise tarfile.ReadError(str(error)) from None

    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        """Checks the size. tarfile calls this hook for every header, before it reads what follows it."""
        is_regular_file = self.type in (tarfile.REGTYPE, tarfile.AREGTYPE, tarfile.CONTTYPE)
        if self.size < 0 or (not is_regular_file and self.size > _MAX_TAR_HEADER_BYTES):
            raise tarfile.ReadError("a header has an impossible size")
        return super()._proc_member(archive)  # type: ignore[misc]


def _tar_members(file: IO[bytes], limits: Limits) -> Iterator[Member]:
    with tarfile.open(fileobj=file, mode="r:", tarinfo=StrictTarInfo) as archive:
        while (info := archive.next()) is not None:
            # TarFile would otherwise keep every member's header in memory until it closes.
            archive.members.clear()  # type: ignore[attr-defined]
            if len(archive.pax_headers) > _MAX_PAX_HEADERS or info.size < 0:
                raise tarfile.ReadError("a header has an impossible size")
            stream = archive.extractfile(info) if info.isreg() else None
            yield Member(name=info.name, size=info.size, stream=stream, is_link=info.issym() or info.islnk())
    # gzip verifies its checksum only at the very end, so the padding after the last member is read too.
    file.read(min(limits.parsed_bytes, _MAX_TAR_PADDING_BYTES))

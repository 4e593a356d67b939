"""Uploaded files in Django's storage, each under the hash of its content."""

import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, cast

import msgspec
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from leaderboard.formats.blobs import read_blob, write_blob
from leaderboard.formats.bundle import Blob, Bundle

_SAVED_AT_ONCE = 4


def storage_name(digest: str) -> str:
    return f"blobs/{digest[:2]}/{digest}.zst"


def _listing(bundle: Bundle) -> tuple[str, IO[bytes]]:
    compressed = io.BytesIO()
    digest, _ = write_blob([msgspec.json.encode(bundle.files, order="sorted")], compressed)
    return digest, compressed


def file_list_digest(bundle: Bundle) -> str:
    """Names one more blob, which lists the bundle's files."""
    return _listing(bundle)[0]


class _ScratchFile(File):  # type: ignore[type-arg]
    def temporary_file_path(self) -> str:
        return str(self.name)


def save_bundle(bundle: Bundle) -> None:
    def save(digest: str) -> None:
        if not exists(digest):
            with (bundle.scratch / digest).open("rb") as file:
                default_storage.save(storage_name(digest), _ScratchFile(file))

    # A run has a thousand files, and each waits for the disk or for S3.
    with ThreadPoolExecutor(_SAVED_AT_ONCE) as pool:
        list(pool.map(save, {blob.digest for blob in bundle.files.values()}))
    digest, listing = _listing(bundle)
    if not exists(digest):
        default_storage.save(storage_name(digest), File(listing))


def exists(digest: str) -> bool:
    return default_storage.exists(storage_name(digest))


def delete(digest: str) -> None:
    default_storage.delete(storage_name(digest))


def stored_bundle(name: str, listing: str, scratch: Path) -> Bundle:
    """Files that are in storage, to which new ones can be added."""
    return Bundle(name, scratch, settings.LEADERBOARD_LIMITS, files_in(listing), elsewhere=_open)


def _open(digest: str) -> IO[bytes]:
    return cast(IO[bytes], default_storage.open(storage_name(digest)))


def write_to(digest: str, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(chunks(digest))
    return path


def chunks(digest: str) -> Iterator[bytes]:
    with _open(digest) as file:
        yield from read_blob(file)


def read(digest: str) -> bytes:
    return b"".join(chunks(digest))


def files_in(listing: str) -> dict[str, Blob]:
    return msgspec.json.decode(read(listing), type=dict[str, Blob]) if listing else {}

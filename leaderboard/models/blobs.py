"""Keeps imported files in Django's storage as blobs: compressed, and named by the digest of their content.

A bundle is the set of files of one upload. One more blob, the file list, maps each file name of a bundle to
that file's blob. A database row that needs a bundle's files stores only the digest of its file list.
"""

import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, cast

import msgspec
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from leaderboard.core.errors import LostFileError
from leaderboard.formats.blobs import read_checked_blob, write_blob
from leaderboard.formats.bundle import Blob, Bundle
from leaderboard.project.storage import AtomicStorage

# Blobs go to S3 in parallel, because a run has about a thousand, and each waits for an answer.
_SAVING_THREADS = 4


def storage_name(digest: str) -> str:
    return f"blobs/{digest[:2]}/{digest}.zst"


def _build_file_list(bundle: Bundle) -> tuple[str, IO[bytes]]:
    """Returns the digest and the compressed content of the bundle's file list."""
    compressed = io.BytesIO()
    digest, _size = write_blob([msgspec.json.encode(bundle.files, order="sorted")], compressed)
    return digest, compressed


def file_list_digest(bundle: Bundle) -> str:
    """Returns the digest of the blob that lists the bundle's files."""
    digest, _content = _build_file_list(bundle)
    return digest


def save_bundle(bundle: Bundle) -> None:
    """Saves those of the bundle's blobs that storage lacks, and then its file list."""

    def save_if_absent(digest: str) -> None:
        if not exists(digest):
            _save_from_scratch_folder(bundle, digest)

    digests = _digests_in_scratch_folder(bundle)
    if isinstance(default_storage, AtomicStorage):
        absent_digests = [digest for digest in digests if not exists(digest)]
        default_storage.link_all({storage_name(digest): bundle.scratch / digest for digest in absent_digests})
    else:
        with ThreadPoolExecutor(_SAVING_THREADS) as pool:
            # Consuming the iterator re-raises any error from the threads.
            list(pool.map(save_if_absent, digests))

    list_digest, list_content = _build_file_list(bundle)
    if not exists(list_digest):
        default_storage.save(storage_name(list_digest), File(list_content))


def replace_lost(bundle: Bundle, needed_digests: set[str]) -> set[str]:
    """Repairs storage from the bundle's blobs, and returns the digests of the blobs that it saved.

    A blob is saved if its stored copy is damaged, or if it is missing and is among `needed_digests`.
    """

    def is_lost(digest: str) -> bool:
        try:
            check(digest)
        except LostFileError as error:
            return error.fault == "damaged" or digest in needed_digests
        return False

    lost_digests = set(filter(is_lost, _digests_in_scratch_folder(bundle)))
    for digest in lost_digests:
        _save_from_scratch_folder(bundle, digest)

    list_digest, list_content = _build_file_list(bundle)
    if is_lost(list_digest):
        default_storage.save(storage_name(list_digest), File(list_content))
        lost_digests.add(list_digest)
    return lost_digests


def _digests_in_scratch_folder(bundle: Bundle) -> set[str]:
    """Returns the digests of the files that have just arrived, and not of those that come from storage."""
    return {blob.digest for blob in bundle.files.values()} & {path.name for path in bundle.scratch.iterdir()}


def _save_from_scratch_folder(bundle: Bundle, digest: str) -> None:
    with (bundle.scratch / digest).open("rb") as file:
        default_storage.save(storage_name(digest), File(file))


def check(digest: str) -> None:
    """Reads a blob to its end, and raises LostFileError if it is missing or damaged."""
    for _chunk in chunks(digest):
        pass


def exists(digest: str) -> bool:
    return default_storage.exists(storage_name(digest))


def delete(digest: str) -> None:
    default_storage.delete(storage_name(digest))


def stored_bundle(name: str, list_digest: str, scratch: Path) -> Bundle:
    """Returns the files of a stored file list as a bundle.

    If the caller adds files to the bundle, they are written to the temporary folder `scratch`.
    """
    return Bundle(
        name, scratch, settings.LEADERBOARD_LIMITS, files_in(list_digest), open_stored_blob=_open_compressed
    )


def _open_compressed(digest: str) -> IO[bytes]:
    return open_stored(storage_name(digest))


def open_stored(name: str) -> IO[bytes]:
    """Opens any file in storage by its storage name, without decompressing it."""
    try:
        return cast(IO[bytes], default_storage.open(name))
    except FileNotFoundError:
        raise LostFileError("missing") from None


def write_to(digest: str, path: Path) -> Path:
    """Decompresses a blob into a file, and returns that file's path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(chunks(digest))
    return path


def chunks(digest: str) -> Iterator[bytes]:
    """Yields a blob's decompressed content, piece by piece. A lost blob raises LostFileError."""
    with _open_compressed(digest) as file:
        yield from read_checked_blob(file, digest)


def read(digest: str) -> bytes:
    """Returns a blob's whole decompressed content."""
    return b"".join(chunks(digest))


def read_within_limit(digest: str, max_bytes: int) -> bytes | None:
    """Returns a blob's whole decompressed content, or None as soon as that proves to be over the limit."""
    # Unlike a bytearray or a list of chunks, a BytesIO gives its content as bytes without copying it.
    content = io.BytesIO()
    for chunk in chunks(digest):
        content.write(chunk)
        if content.tell() > max_bytes:
            return None
    return content.getvalue()


def files_in(list_digest: str) -> dict[str, Blob]:
    """Returns each file's blob by name, from the file list with this digest. A blank digest gives {}."""
    if not list_digest:
        return {}
    return msgspec.json.decode(read(list_digest), type=dict[str, Blob])

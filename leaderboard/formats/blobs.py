"""Writes and reads blobs. A blob is a file's content, compressed with zstd and named by its SHA-256."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import IO

import zstandard

from leaderboard.core.errors import LostFileError

CHUNK_BYTES = 2**20
# Every uploaded byte is compressed while the user waits, so speed matters more than size.
_COMPRESSION_LEVEL = 1


def new_compressor() -> zstandard.ZstdCompressor:
    return zstandard.ZstdCompressor(level=_COMPRESSION_LEVEL)


def write_blob(
    chunks: Iterable[bytes], target: IO[bytes], compressor: zstandard.ZstdCompressor | None = None
) -> tuple[str, int]:
    """Compresses the chunks into the target. Returns the SHA-256 and the size of the uncompressed content.

    To write many blobs, pass one compressor for them all. Making a compressor takes longer than compressing a
    small file.
    """
    compressor = compressor or new_compressor()
    sha256 = hashlib.sha256()
    content_size = 0
    with compressor.stream_writer(target, closefd=False) as writer:
        for chunk in chunks:
            sha256.update(chunk)
            writer.write(chunk)
            content_size += len(chunk)
    return sha256.hexdigest(), content_size


def read_blob(source: IO[bytes]) -> Iterator[bytes]:
    """Returns a blob's content in decompressed chunks."""
    return zstandard.ZstdDecompressor().read_to_iter(source, write_size=CHUNK_BYTES)


def read_checked_blob(source: IO[bytes], digest: str) -> Iterator[bytes]:
    """Yields a blob's content in chunks, and raises LostFileError if the content's SHA-256 is not `digest`.

    The check is made before the last chunk is yielded. A parser may never ask for more after that chunk, so a
    check that came after it might never run.
    """
    sha256 = hashlib.sha256()
    held_chunk = b""
    try:
        for chunk in read_blob(source):
            if held_chunk:
                yield held_chunk
            sha256.update(chunk)
            held_chunk = chunk
    except zstandard.ZstdError:
        raise LostFileError("damaged") from None
    if sha256.hexdigest() != digest:
        raise LostFileError("damaged")
    yield held_chunk


def read_blob_start(source: IO[bytes], byte_count: int) -> bytes:
    """Returns the first bytes of a blob's content, without decompressing the rest."""
    with zstandard.ZstdDecompressor().stream_reader(source, closefd=False) as reader:
        return reader.read(byte_count)

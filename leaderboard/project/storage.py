"""Defines the storage back end that keeps files on the local disk. It is used unless S3 is set up."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import mkstemp
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

# A file has this ending while it is being written.
PARTIAL_SUFFIX = ".partial"
# A disk syncs several files at once in little more time than one.
_SYNCING_THREADS = 4


class AtomicStorage(FileSystemStorage):
    """Saves each file whole or not at all, so a caller can trust that a file which exists is complete.

    Each file is synced to the disk before it gets its name. Otherwise a power cut could leave an empty
    file that the database refers to.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_overwrite=True, **options)

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        """Returns `name` itself, as files may be overwritten. Django's search for a free name is slow."""
        return name

    def link_all(self, source_by_name: dict[str, Path]) -> None:
        """Saves each local file under its name, as `save` would. For many files it is twice as quick.

        A saved file may be a hard link to its source, so the source must not be changed afterwards.
        """
        sources = list(source_by_name.values())
        targets = [Path(self.path(name)) for name in source_by_name]
        # Each thread gets one long list, because handing out files one by one is as slow as syncing them.
        with ThreadPoolExecutor(_SYNCING_THREADS) as pool:
            syncs = [
                pool.submit(_sync, sources[start::_SYNCING_THREADS]) for start in range(_SYNCING_THREADS)
            ]
            for folder in {target.parent for target in targets}:
                folder.mkdir(parents=True, exist_ok=True)
        # This raises any error from the threads, so no file gets its name unless all are on the disk.
        for sync in syncs:
            sync.result()
        for source, target in zip(sources, targets, strict=True):
            try:
                os.link(source, target)
            except OSError:
                # The source is on another file system, there are no hard links, or the name is taken.
                with source.open("rb") as file:
                    _copy_and_rename(File(file), target)

    def _save(self, name: str, content: "File[bytes]") -> str:
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        if hasattr(content, "temporary_file_path"):
            # The content is already in a temporary file, so a hard link to it avoids a copy. If linking
            # fails, as on a file system without hard links, the content is copied below.
            with suppress(OSError):
                os.fsync(content.fileno())
                os.link(content.temporary_file_path(), target)
                return name
        _copy_and_rename(content, target)
        return name


def _sync(paths: list[Path]) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _copy_and_rename(content: "File[bytes]", target: Path) -> None:
    descriptor, partial_name = mkstemp(dir=target.parent, suffix=PARTIAL_SUFFIX)
    partial_path = Path(partial_name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.writelines(content.chunks())
            file.flush()
            os.fsync(descriptor)
        partial_path.replace(target)
    finally:
        partial_path.unlink(missing_ok=True)

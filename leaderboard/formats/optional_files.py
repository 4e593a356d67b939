"""Leaves out a run's logs, trajectories and solutions where they are only Git LFS pointers.

A pointer is the small text file that a clone has in place of a large file, until `git lfs pull` is run.
"""

from dataclasses import replace

from leaderboard.core.display import first_few
from leaderboard.formats import layout
from leaderboard.formats.bundle import Bundle
from leaderboard.formats.text import is_lfs_pointer

# Git LFS keeps its pointer files under this size.
_MAX_LFS_POINTER_BYTES = 1024


def holds_lfs_pointer(bundle: Bundle, file_name: str) -> bool:
    """Returns whether the bundle has a Git LFS pointer under this name."""
    blob = bundle.files.get(file_name)
    if blob is None or blob.size >= min(_MAX_LFS_POINTER_BYTES, bundle.limits.parsed_bytes):
        return False
    try:
        return is_lfs_pointer(bundle.read(file_name))
    except FileNotFoundError:
        # A stored file that is lost or damaged is reported by whatever needs its content.
        return False


def without_lfs_pointers(bundle: Bundle) -> Bundle:
    """Returns the bundle without logs, trajectories and solutions that are LFS pointers, with a warning."""
    pointers = {
        file_name
        for file_name in bundle.files
        if layout.is_task_attachment(file_name) and holds_lfs_pointer(bundle, file_name)
    }
    if not pointers:
        return bundle
    warning = (
        f"Left out the files that are only Git LFS pointers: {first_few(sorted(pointers))}. "
        "No score depends on them. To include them, run `git lfs pull` first."
    )
    files = {file_name: blob for file_name, blob in bundle.files.items() if file_name not in pointers}
    return replace(bundle, files=files, warnings=[*bundle.warnings, warning])

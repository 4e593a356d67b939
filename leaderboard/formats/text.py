"""Decodes text files as editors, shells and spreadsheets save them."""

import json

from leaderboard.core.errors import LeaderboardError

_LFS_POINTER_START = b"version https://git-lfs.github.com/spec/"


def is_lfs_pointer(first_bytes: bytes) -> bool:
    return first_bytes.startswith(_LFS_POINTER_START)


def refuse_lfs_pointer(first_bytes: bytes, file_name: str) -> None:
    if is_lfs_pointer(first_bytes):
        raise LeaderboardError(
            f"{file_name} is a Git LFS pointer, not the file itself. Run `git lfs pull` first."
        )


def as_utf8(data: bytes, file_name: str) -> bytes:
    """Returns a file in UTF-8, UTF-16, UTF-32 or Windows-1252 as UTF-8 without a byte-order mark."""
    refuse_lfs_pointer(data, file_name)
    if data.isascii() and json.detect_encoding(data) == "utf-8":
        return data
    # Beautiful Soup is imported here because it is slow to import, and most files are plain ASCII.
    from bs4.dammit import UnicodeDammit

    # Latin-1 comes last and accepts any byte. UnicodeDammit therefore never falls back to guessing the
    # encoding, which it gets wrong on short files.
    encodings = [json.detect_encoding(data), "windows-1252", "latin-1"]
    text = UnicodeDammit(data, user_encodings=encodings).unicode_markup
    return (text or "").encode()

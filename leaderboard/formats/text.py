"""Decodes text files as editors, shells and spreadsheets save them."""

import json

from leaderboard.core.errors import LeaderboardError

_LFS_POINTER_START = b"version https://git-lfs.github.com/spec/"
_SINGLE_BYTE_ENCODINGS = ("windows-1252", "latin-1")


def refuse_lfs_pointer(first_bytes: bytes, name: str) -> None:
    if first_bytes.startswith(_LFS_POINTER_START):
        raise LeaderboardError(f"{name} is a Git LFS pointer, not the file itself. Run `git lfs pull` first.")


def as_utf8(data: bytes, name: str) -> bytes:
    """Returns a file in UTF-8, UTF-16, UTF-32 or Windows-1252 as UTF-8 without a byte-order mark."""
    refuse_lfs_pointer(data, name)
    # Plain ASCII is UTF-8 already. Nearly every file is, and loading the library takes 70 ms and 6 MB.
    if data.isascii() and b"\0" not in data:
        return data
    from bs4.dammit import UnicodeDammit

    # The json module tells the Unicode encodings apart even without a byte-order mark.
    unicode_encoding = json.detect_encoding(data)
    # Latin-1 accepts any byte, so the library never goes on to its guess, which is wrong on short files.
    decoded = UnicodeDammit(data, user_encodings=[unicode_encoding, *_SINGLE_BYTE_ENCODINGS])
    if (
        unicode_encoding.startswith(("utf-16", "utf-32"))
        and decoded.original_encoding in _SINGLE_BYTE_ENCODINGS
    ):
        raise LeaderboardError(f"{name} is not readable text: it is damaged or cut off.")
    return (decoded.unicode_markup or "").encode()

"""Defines a backup: a zip of backup.json, one JSON Lines file for each table, and the stored files."""

import re
from datetime import datetime

import msgspec

FORMAT_VERSION = 1
INDEX_FILE = "backup.json"
FILES_FOLDER = "files/"
# The site stores only blobs, which are named by their SHA-256, and uploads, which have random names.
_STORAGE_NAME = re.compile(r"blobs/[0-9a-f]{2}/[0-9a-f]{64}\.zst|uploads/[0-9a-f]{32}")


class Index(msgspec.Struct):
    """The content of backup.json."""

    # `format` is the FORMAT_VERSION of the release that wrote the backup.
    format: int
    created: datetime
    # Each pair is an app's label and the name of its newest migration. From these, the release that restores
    # the backup knows which columns the tables had.
    migrations: list[tuple[str, str]]


def table_file(table: str) -> str:
    """Returns the name of a database table's file in the zip.

    The file's first line names the columns, and each later line is a row.
    """
    return f"tables/{table}.jsonl"


def storage_name_of(member_name: str) -> str | None:
    """Returns the name in the site's storage for a file of the backup, which is its path below `files/`.

    It returns None if the file is outside `files/`, or if the site would never store a file of that name.
    """
    if not member_name.startswith(FILES_FOLDER):
        return None
    storage_name = member_name.removeprefix(FILES_FOLDER)
    return storage_name if is_storage_name(storage_name) else None


def is_storage_name(name: str) -> bool:
    return _STORAGE_NAME.fullmatch(name) is not None

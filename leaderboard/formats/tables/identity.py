"""Hashes one run's rows in a table, so that the site recognises the run when it is imported again."""

import hashlib

import msgspec

from leaderboard.formats.manifest import Manifest
from leaderboard.formats.tables.rows import TableRow


def content_hash(rows: list[TableRow], base_manifest: Manifest) -> str:
    """Returns a hash of one run's cells, of what their columns mean, and of the manifest beside the table.

    It stays the same when another run is added to the table, and when Manifest gains a field.
    """
    hashed_rows = []
    for row in rows:
        cells = {"task": row.task, **row.cells, **row.later_cells}
        hashed_rows.append(sorted((column_name, str(cell)) for column_name, cell in cells.items()))
    stated_fields = {
        field_name: value
        for field_name, value in vars(base_manifest).items()
        if value != getattr(Manifest, field_name)
    }
    document = msgspec.json.encode([stated_fields, sorted(hashed_rows)], order="sorted")
    return hashlib.sha256(document).hexdigest()


def first_release_hash(rows: list[TableRow]) -> str:
    """Returns the hash under which the first release stored a run. It covers only the cells' text."""
    hashed_rows = [(row.task, *map(str, row.cells.values())) for row in rows]
    return hashlib.sha256(repr(sorted(hashed_rows)).encode()).hexdigest()

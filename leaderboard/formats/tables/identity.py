"""Hashes one run's rows in a table, so that the site recognises the run when it is imported again."""

import hashlib

import msgspec

from leaderboard.formats.manifest import Manifest
from leaderboard.formats.tables.rows import TableRow


def content_hash(rows: list[TableRow], base_manifest: Manifest) -> str:
    """Returns a hash of one run's cells, of their columns' standard names, and of `base_manifest`.

    `base_manifest` comes from the submission.yaml that was uploaded with the table, if there was one. The
    hash stays the same when another run is added to the table, and when Manifest gains a field.
    """
    hashed_rows = []
    for row in rows:
        cells = {"task": row.task, **row.cells, **row.later_column_cells}
        hashed_rows.append(sorted((column_name, str(cell)) for column_name, cell in cells.items()))
    stated_fields = {
        field_name: value
        for field_name, value in vars(base_manifest).items()
        if value != getattr(Manifest, field_name)
    }
    document = msgspec.json.encode([stated_fields, sorted(hashed_rows)], order="sorted")
    return hashlib.sha256(document).hexdigest()


def first_release_hash(rows: list[TableRow]) -> str:
    """Returns the hash that this site's first release gave a run, so that runs stored then are recognised.

    Unlike `content_hash`, it leaves out the columns' names, the later columns and the manifest.
    """
    hashed_rows = [(row.task, *map(str, row.cells.values())) for row in rows]
    return hashlib.sha256(repr(sorted(hashed_rows)).encode()).hexdigest()

"""Builds a solution's submission.tar.gz in memory."""

import io
import tarfile

from tests.support import files
from tests.support.real import GRON


def packed_solution(entries):
    """Returns an archive of a mapping or of pairs, from a path to text, bytes or a TarInfo's attributes."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        for path, content in entries.items() if isinstance(entries, dict) else entries:
            entry = tarfile.TarInfo(path)
            if isinstance(content, dict):
                for name, value in content.items():
                    setattr(entry, name, value)
                archive.addfile(entry)
            else:
                data = content.encode() if isinstance(content, str) else content
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def add_solution(folder, entries, task=GRON):
    """Adds a solution to a run folder, and returns that folder."""
    files.write(folder / task / "submission.tar.gz", packed_solution(entries))
    return folder

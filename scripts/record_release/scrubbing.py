"""Keeps the recording machine's name and paths out of a recording."""

import gzip
import io
import json
import re
import socket
import sys
import tarfile
import zipfile
from pathlib import Path

import zstandard

from scripts.record_release import database
from scripts.record_release.site import ROOT, SiteError

_TAR_MAGIC_OFFSET = 257


def scrub_home(home):
    with database.connect(home) as connection:
        # A sync remembers its registry by the folder's absolute path.
        connection.execute(
            "UPDATE leaderboard_syncedentry SET source = 'https://registry.example/submissions'"
        )
        # A worker's row names its host, and stays if the worker was slow to stop.
        connection.execute("DELETE FROM leaderboard_worker")
        connection.commit()
        # Deleted rows stay in the file until it is rebuilt.
        connection.execute("VACUUM")
    # Celery signs each message with the sender's host.
    for path in home.glob("spool/*.msg"):
        message = json.loads(path.read_text())
        message["headers"]["origin"] = "recorder@leaderboard.example"
        path.write_text(json.dumps(message))


def check_nothing_leaks(folder, scratch):
    """Refuses a recording that names this machine, in a file or in anything packed in one."""
    host = re.escape(socket.gethostname())
    paths = [re.escape(str(path)) for path in (ROOT, scratch, Path(sys.prefix))]
    # A short host name occurs by chance in binary data, so it counts only as Celery and workers write it.
    traces = re.compile("|".join([*paths, rf'@{host}"', rf"{host}:\d\d"]).encode())
    for path in folder.iterdir():
        for content in unpacked_contents(path.read_bytes()):
            trace = traces.search(content)
            if trace:
                raise SiteError(f"{path.name} holds {trace.group().decode()}, which names this machine.")


def unpacked_contents(content):
    """Gives the content, and that of everything which is packed in it."""
    yield content
    if content.startswith(b"\x1f\x8b"):
        yield from unpacked_contents(gzip.decompress(content))
    elif content.startswith(b"ustar", _TAR_MAGIC_OFFSET):
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            for member in archive:
                if member.isfile():
                    yield from unpacked_contents(archive.extractfile(member).read())
    elif content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from unpacked_contents(archive.read(name))
    elif content.startswith(zstandard.FRAME_HEADER):
        yield from unpacked_contents(zstandard.ZstdDecompressor().stream_reader(content).read())

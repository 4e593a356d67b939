"""Finds the files that a container wrote although Docker does not list them among its changes.

The engine lists a file only if its size, time, owner or mode has changed, and root can restore all four.
Every file that was written is still in the container's layer, which is where Docker keeps what a container
adds to its image. Saving the container as an image makes that layer the image's last.
"""

import json
import tarfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO

from scoring.sandbox.container import Container
from scoring.sandbox.engine import Engine, reporting_engine_faults

# A layer records a deletion as an empty file whose name starts with this.
_DELETION_PREFIX = ".wh."


def bytes_left_after_erasing(container: Container, paths: Iterable[str]) -> int:
    """Replaces each of the paths with an empty file, and then returns the size of the container's layer.

    A size of 0 proves that the container wrote nothing outside `paths`, and no file of its image has to be
    read for that. The container must have stopped. The engine does the replacing and the measuring, so no
    program in the container is run.
    """
    # A build cannot hide an edited file by giving it a hard link among `paths`. The engine deletes the link
    # and makes a new, empty file in its place. So the edited file keeps its content, and counts in the size.
    headers = [tarfile.TarInfo(path.lstrip("/")).tobuf() for path in paths]
    end_of_archive = bytes(2 * tarfile.BLOCKSIZE)
    api = container.engine.api
    with reporting_engine_faults("measuring a container's changes"):
        api.put_archive(container.id, "/", b"".join(headers) + end_of_archive)
        [description] = api.containers(all=True, size=True, filters={"id": container.id})
    # The engine leaves out a size of 0, and gives -1 for one that it could not measure.
    return int(description.get("SizeRw", 0))


def files_in_last_layer(engine: Engine, image: str, scratch: Path) -> set[str]:
    """Returns the paths, other than folders, that were written in the container which `image` was saved from.

    It is slow, because the engine gives out an image only as a whole. Nothing is unpacked.
    """
    with TemporaryFile(dir=scratch) as exported_image:
        for chunk in _exported_chunks(engine, image):
            exported_image.write(chunk)
        exported_image.seek(0)
        with tarfile.open(fileobj=exported_image) as archive:
            [image_manifest] = json.load(_open_member(archive, "manifest.json"))
            with tarfile.open(fileobj=_open_member(archive, image_manifest["Layers"][-1])) as layer:
                paths = [PurePosixPath("/", member.name) for member in layer if not member.isdir()]
    return {str(path) for path in paths if not path.name.startswith(_DELETION_PREFIX)}


def _exported_chunks(engine: Engine, image: str) -> Iterable[bytes]:
    # The caller writes the chunks to disk outside this `with` block, so that a fault of the worker's disk is
    # not reported as one of the engine.
    with reporting_engine_faults("exporting an image"):
        yield from engine.api.get_image(image)


def _open_member(archive: tarfile.TarFile, name: str) -> IO[bytes]:
    file = archive.extractfile(name)
    assert file is not None
    return file

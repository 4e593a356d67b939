"""Finds the stored files that are missing or damaged, and names the owner and the path of each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.apps import apps
from django.core.files.storage import default_storage

from leaderboard.core.errors import LostFileError
from leaderboard.formats.bundle import Progress, no_progress
from leaderboard.models import FileReference, Revision, blobs
from leaderboard.models.consistent_reads import consistent_read

# A report names a file list by these words, in place of a path: "Draft 12: its list of files is missing".
_FILE_LIST_NAME = "its list of files"


@dataclass(frozen=True, kw_only=True)
class NeededFile:
    """One use of a stored file. Several runs may use the same stored file, if their files are equal."""

    # `owner` names what uses the file, such as "Draft 12": a revision, a task, an evaluation or an upload.
    owner: str
    # `path` is the file's path among its owner's files, or a description such as "its uploaded file".
    path: str
    storage_name: str
    # An upload that waits for a worker is stored as it came, and has no digest to be checked against.
    digest: str = ""


@dataclass(frozen=True, kw_only=True)
class FileCheck:
    """The result of a check: how many stored files were looked at, and which are missing or damaged."""

    file_count: int
    # Each sentence names one use of a file that is missing or damaged.
    losses: list[str]


def needed_files() -> list[NeededFile]:
    """Returns every stored file that the database refers to, directly or through a file list.

    If a file list is itself missing or damaged, it is returned, but the files that it names are unknown.
    """
    files = list(_waiting_uploads())
    for owner, list_digest in _owners_and_file_lists():
        files.append(_needed_blob(owner, _FILE_LIST_NAME, list_digest))
        try:
            blob_by_path = blobs.files_in(list_digest)
        except LostFileError:
            continue
        files += [_needed_blob(owner, path, blob.digest) for path, blob in blob_by_path.items()]
    return files


def check_files(progress: Progress = no_progress) -> FileCheck:
    with consistent_read():
        files = needed_files()
    return visit_files(files, _check, stage="Checking files", progress=progress)


def visit_files(
    files: list[NeededFile], visit: Callable[[NeededFile], None], *, stage: str, progress: Progress
) -> FileCheck:
    """Calls `visit` once for each stored file, and reports those for which it raises LostFileError."""
    file_by_storage_name = {file.storage_name: file for file in files}
    fault_by_storage_name = {}
    for done, (storage_name, file) in enumerate(file_by_storage_name.items(), start=1):
        try:
            visit(file)
        except LostFileError as error:
            fault_by_storage_name[storage_name] = error.fault
        progress(stage, done, len(file_by_storage_name))
    if fault_by_storage_name:
        # The site kept running during the visits, so the needed files are listed again. A missing file that
        # is no longer needed, such as an upload that a worker has since read and deleted, is not reported.
        with consistent_read():
            files = needed_files()
    losses = [
        f"{file.owner}: {file.path} is {fault_by_storage_name[file.storage_name]} ({file.storage_name})."
        for file in files
        if file.storage_name in fault_by_storage_name
    ]
    return FileCheck(file_count=len(file_by_storage_name), losses=losses)


def waiting_upload_names() -> set[str]:
    """Returns the names in storage of the uploaded files that wait for a worker."""
    return {file.storage_name for file in _waiting_uploads()}


def _check(file: NeededFile) -> None:
    if file.digest:
        blobs.check(file.digest)
    elif not default_storage.exists(file.storage_name):
        raise LostFileError("missing")


def _needed_blob(owner: str, path: str, digest: str) -> NeededFile:
    return NeededFile(owner=owner, path=path, storage_name=blobs.storage_name(digest), digest=digest)


def _owners_and_file_lists() -> Iterator[tuple[str, str]]:
    """Yields the name of each owner of files, as in `NeededFile.owner`, with its file list's digest."""
    for revision in Revision.objects.exclude(files_blob="").only("run", "files_blob").reverse():
        yield str(revision), revision.files_blob
    for reference in FileReference.objects.exclude(files_blob="").order_by("owner"):
        yield f"The files of {reference.owner}", reference.files_blob


def _waiting_uploads() -> Iterator[NeededFile]:
    for model in apps.get_models():
        # A model keeps its uploaded file's name in a `stored_as` column. Some of these models are in the
        # `scoring` app, which this app may not import, so they are found by that column.
        if hasattr(model, "stored_as"):
            for row_id, storage_name in model._base_manager.values_list("pk", "stored_as"):
                if storage_name:
                    owner = f"{model.__name__} {row_id}"
                    yield NeededFile(owner=owner, path="its uploaded file", storage_name=storage_name)

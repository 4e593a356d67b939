"""Storing files, and deleting them once nothing refers to them.

A set of files is named by its file list: one more blob, which lists their names and their blobs.
"""

from collections.abc import Iterable
from contextlib import suppress

from django.db import transaction

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import reporting_storage_faults
from leaderboard.formats.bundle import Bundle
from leaderboard.models import FileReference, Revision, blobs


def keep_files(bundle: Bundle) -> None:
    """Copies a bundle's files into storage.

    Call it last in the transaction. Then a refused import leaves no file behind, and a stored one lacks none.
    """
    with reporting_storage_faults("The files could not be stored"):
        blobs.save_bundle(bundle)


def reference_files(owner: str, bundle: Bundle) -> str:
    """Stores files for an owner, such as a task, in place of those that it had. Returns their file list."""
    file_list = blobs.file_list_digest(bundle)
    drop_file_references(owner)
    FileReference.objects.create(owner=owner, files_blob=file_list)
    keep_files(bundle)
    return file_list


def drop_file_references(owner: str) -> None:
    references = FileReference.objects.filter(owner=owner)
    release_files(references.values_list("files_blob", flat=True))
    references.delete()


def release_files(file_lists: Iterable[str]) -> None:
    """Once the transaction commits, deletes those of the listed files that nothing else refers to."""
    released = set(file_lists) - {""}
    if released:
        transaction.on_commit(lambda: _delete_unused(released), robust=True)


def _delete_unused(released: set[str]) -> None:
    # An import does not store a blob that is already there, so none may be deleted while an import runs.
    with write_transaction():
        in_use = set(Revision.objects.exclude(files_blob="").values_list("files_blob", flat=True))
        in_use.update(FileReference.objects.values_list("files_blob", flat=True))
        unused = released - in_use
        if unused:
            for digest in _all_blobs(unused) - _all_blobs(in_use):
                blobs.delete(digest)


def _all_blobs(file_lists: set[str]) -> set[str]:
    """Returns the digests of the file lists themselves, and of every file that they list."""
    digests = set(file_lists)
    for file_list in file_lists:
        with suppress(FileNotFoundError):
            digests.update(blob.digest for blob in blobs.files_in(file_list).values())
    return digests

"""Stores files, and deletes them once nothing refers to them.

Each file is stored as a blob. The files of one import also get a file list, which is a further blob that has
each file's name and digest. A database row refers to all of those files by the digest of that list.
"""

from collections.abc import Iterable
from contextlib import suppress

from django.db import transaction

from leaderboard.actions.file_repair import repair_stored_files_from
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LostFileError, reporting_storage_faults
from leaderboard.formats.bundle import Bundle
from leaderboard.models import FileAnalysis, FileReference, Revision, blobs


def save_files(bundle: Bundle) -> None:
    """Copies a bundle's files into storage.

    Call it last in the transaction, so that a refused import stores no file and an accepted one stores all.
    """
    with reporting_storage_faults("The files could not be stored"):
        blobs.save_bundle(bundle)


def store_files_for(owner: str, bundle: Bundle) -> str:
    """Stores files that belong to something other than a revision. Returns the digest of their file list.

    `owner` names what the files belong to, such as `task <id>`. They replace any files that it had before.
    """
    repair_stored_files_from(bundle)
    file_list = blobs.file_list_digest(bundle)
    drop_file_references(owner)
    FileReference.objects.create(owner=owner, files_blob=file_list)
    save_files(bundle)
    return file_list


def drop_file_references(owner: str) -> None:
    references = FileReference.objects.filter(owner=owner)
    delete_unused_files_on_commit(references.values_list("files_blob", flat=True))
    references.delete()


def delete_unused_files_on_commit(file_lists: Iterable[str]) -> None:
    """Once the transaction commits, deletes the files on these file lists that nothing else uses."""
    released_lists = set(file_lists) - {""}
    if released_lists:
        transaction.on_commit(lambda: _delete_unused(released_lists), robust=True)


def _delete_unused(released_lists: set[str]) -> None:
    # An import does not save a blob that storage already has. The write lock is taken so that no import can
    # count on a blob that is about to be deleted.
    with write_transaction():
        FileAnalysis.objects.unused().delete()
        unused_lists = released_lists - _file_lists_in_use()
        # If a file list is missing or damaged, there is no telling which files it names. Nothing is deleted
        # then, and the unused files are left to the daily clean-up.
        with suppress(LostFileError):
            if unused_lists:
                for digest in _all_blobs(unused_lists) - digests_in_use():
                    blobs.delete(digest)


def digests_in_use() -> set[str]:
    """Returns the digest of every blob that is needed. It raises LostFileError if a file list is lost."""
    return _all_blobs(_file_lists_in_use())


def _file_lists_in_use() -> set[str]:
    file_lists = set(Revision.objects.exclude(files_blob="").values_list("files_blob", flat=True))
    file_lists.update(FileReference.objects.values_list("files_blob", flat=True))
    return file_lists


def _all_blobs(file_lists: set[str]) -> set[str]:
    """Returns the digests of the file lists themselves, and of every file that they list."""
    digests = set(file_lists)
    for file_list in file_lists:
        digests.update(blob.digest for blob in blobs.files_in(file_list).values())
    return digests

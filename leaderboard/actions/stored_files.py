"""Keeping a revision's files, and letting them go."""

from collections.abc import Iterable
from contextlib import suppress

from django.db import transaction

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import reporting_storage_faults
from leaderboard.formats.bundle import Bundle
from leaderboard.models import FileReference, Revision, blobs


def keep_files(bundle: Bundle) -> None:
    """Last in the transaction: a refused import leaves no file behind, and a stored one lacks none."""
    with reporting_storage_faults("The files could not be stored"):
        blobs.save_bundle(bundle)


def reference_files(owner: str, bundle: Bundle) -> str:
    """Keeps files for an owner, in place of those that it had. Returns the blob that lists them."""
    listing = blobs.file_list_digest(bundle)
    drop_file_references(owner)
    FileReference.objects.create(owner=owner, files_blob=listing)
    keep_files(bundle)
    return listing


def drop_file_references(*owners: str) -> None:
    release_files(FileReference.objects.filter(owner__in=owners).values_list("files_blob", flat=True))
    FileReference.objects.filter(owner__in=owners).delete()


def release_files(listings: Iterable[str]) -> None:
    """For revisions that are being deleted. Once that is final, the files that no other one has go too."""
    if released := set(listings) - {""}:
        transaction.on_commit(lambda: _delete_unused(released), robust=True)


def _delete_unused(listings: set[str]) -> None:
    # Under the writers' lock, because an import skips the blobs that it finds.
    with write_transaction():
        kept = set(Revision.objects.exclude(files_blob="").values_list("files_blob", flat=True))
        kept |= set(FileReference.objects.values_list("files_blob", flat=True))
        if released := listings - kept:
            for digest in _digests(released) - _digests(kept):
                blobs.delete(digest)


def _digests(listings: set[str]) -> set[str]:
    found = set(listings)
    for listing in listings:
        with suppress(FileNotFoundError):
            found |= {blob.digest for blob in blobs.files_in(listing).values()}
    return found

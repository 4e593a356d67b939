"""Repairs missing or damaged stored files, when the same files are imported again."""

from collections.abc import Iterable
from contextlib import suppress

from django.db.models import Q

from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.core.errors import LostFileError, reporting_storage_faults
from leaderboard.formats.bundle import Bundle
from leaderboard.models import FileAnalysis, FileReference, Revision, blobs


def repair_stored_files_from(bundle: Bundle, content_hashes: Iterable[str] = ()) -> int:
    """Replaces missing or damaged stored files with the bundle's copies, and returns how many it replaced.

    Call it for every import, even one that repeats an earlier import and so changes nothing else.
    `content_hashes` has the `Revision.content_hash` of each run in the bundle. With them, an earlier import
    of the same run is recognised even if its files had other names.
    """
    with reporting_storage_faults("The files could not be stored"):
        repaired_digests = blobs.replace_lost(bundle, needed_digests=_needed_digests(bundle, content_hashes))
    if repaired_digests:
        _forget_reports_of_loss(repaired_digests)
    return len(repaired_digests)


def _needed_digests(bundle: Bundle, content_hashes: Iterable[str]) -> set[str]:
    """Returns the digests of the blobs that storage should have from earlier imports of the same files."""
    bundle_file_list = blobs.file_list_digest(bundle)
    revisions = Revision.objects.filter(Q(files_blob=bundle_file_list) | Q(content_hash__in=content_hashes))
    file_lists = set(revisions.values_list("files_blob", flat=True))
    file_lists.update(
        FileReference.objects.filter(files_blob=bundle_file_list).values_list("files_blob", flat=True)
    )

    digests = set(file_lists)
    for file_list in file_lists:
        with suppress(LostFileError):
            files = bundle.files if file_list == bundle_file_list else blobs.files_in(file_list)
            digests.update(blob.digest for blob in files.values())
    return digests


def _forget_reports_of_loss(digests: set[str]) -> None:
    """Discards the analyses and cached pages that report these files as lost, so that they are made again."""
    with write_transaction():
        FileAnalysis.objects.filter(digest__in=digests).exclude(error="").delete()
        has_file = Q(results__trajectory_blob__in=digests) | Q(results__solution_blob__in=digests)
        # An `analysed_version` of 0 marks a revision as waiting for analysis.
        Revision.objects.filter(has_file).update(analysed_version=0)
        bump_data_version()

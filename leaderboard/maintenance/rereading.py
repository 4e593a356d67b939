"""Parses stored imports again after an upgrade, to correct what an earlier release read wrongly.

A migration cannot call the parsers, so it only lists the revisions in `SiteState.revisions_to_reread`.
"""

import logging

from leaderboard.actions.duplicates import refresh_duplicate_flags
from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.core.errors import RetryableError
from leaderboard.formats.bundle import Progress
from leaderboard.formats.submission import Catalogue, Submission
from leaderboard.maintenance.revision_repair import repair_revision
from leaderboard.maintenance.stored_submissions import READING_ERRORS, read_again
from leaderboard.models import Revision, SiteState, blobs
from leaderboard.models.tasks import StoredCatalogue

logger = logging.getLogger(__name__)


def reread_revisions(progress: Progress) -> None:
    """Corrects each revision in `SiteState.revisions_to_reread`, and takes it off that list.

    This runs at the start of a management command. If storage fails, the remaining revisions stay on the
    list, and the next command tries them again.
    """
    revision_ids = SiteState.objects.get().revisions_to_reread
    if not revision_ids:
        return
    catalogue = StoredCatalogue()
    try:
        _check_storage_is_reachable(revision_ids)
        for done, revision_id in enumerate(revision_ids, start=1):
            _reread_or_give_up(revision_id, catalogue)
            progress("Reading stored results again", done, len(revision_ids))
    except (RetryableError, OSError) as error:
        logger.warning("Stored results could not be read again, so the next start tries again: %s", error)
    else:
        _flag_near_copies_among_stored_runs()


def _flag_near_copies_among_stored_runs() -> None:
    """Flags stored runs whose results are almost the same as another run's.

    An import now flags such runs itself, but imports under earlier releases did not.
    """
    with write_transaction():
        # All revisions with files are checked, not just those that were read again now. An earlier command
        # may have taken some off `revisions_to_reread`, and been interrupted before it got here.
        revisions = Revision.objects.exclude(files_blob="").exclude(results_hash="")
        results_hashes = set(revisions.values_list("results_hash", flat=True))
        if results_hashes:
            refresh_duplicate_flags(results_hashes)
            bump_data_version()


def _check_storage_is_reachable(revision_ids: list[int]) -> None:
    # A disk that is not mounted, or a wrong bucket, gives no error of its own: every file is just missing.
    file_lists = Revision.objects.filter(pk__in=revision_ids).values_list("files_blob", flat=True)
    if file_lists and not any(map(blobs.exists, file_lists)):
        raise RetryableError("Storage has none of their files.")


def _reread_or_give_up(revision_id: int, catalogue: Catalogue) -> None:
    try:
        _reread_revision(revision_id, catalogue)
    except (RetryableError, OSError):
        raise
    except Exception:
        # Every management command rereads the listed revisions before it does its own work. If the error
        # were raised, one bad revision would stop all commands, even `backup`.
        logger.exception("Revision %s stays as it is, because reading it again failed.", revision_id)
        with write_transaction():
            _take_off_reread_list(revision_id)


def _reread_revision(revision_id: int, catalogue: Catalogue) -> None:
    # The files are read before the write lock is taken, because reading is slow. The revision may be deleted
    # meanwhile, so it is loaded again under the lock.
    revision = Revision.objects.filter(pk=revision_id).first()
    submission = _submission_if_readable(revision, catalogue) if revision else None
    with write_transaction():
        revision = Revision.objects.filter(pk=revision_id).first()
        if revision and submission:
            repair_revision(revision, submission)
        _take_off_reread_list(revision_id)


def _take_off_reread_list(revision_id: int) -> None:
    listed_ids = SiteState.objects.get().revisions_to_reread
    remaining_ids = [listed_id for listed_id in listed_ids if listed_id != revision_id]
    SiteState.objects.update(revisions_to_reread=remaining_ids)


def _submission_if_readable(revision: Revision, catalogue: Catalogue) -> Submission | None:
    """Parses the revision's files again, or returns None if they are missing, damaged or invalid.

    If the storage itself fails, such as when it cannot be reached, this raises, as a later try may succeed.
    """
    try:
        return read_again(revision, catalogue)
    except READING_ERRORS as error:
        is_storage_fault = isinstance(error, RetryableError | OSError)
        if is_storage_fault and not isinstance(error, FileNotFoundError):
            raise
        logger.warning("%s stays as it is, because its files cannot be read again: %s", revision, error)
        return None

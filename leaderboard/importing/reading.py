"""Unpacks and parses a file or a folder. This step of an import is slow, so it runs in no transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
from django.conf import settings

from leaderboard.actions.file_repair import repair_stored_files_from
from leaderboard.core.errors import LeaderboardError, RetryableError
from leaderboard.core.names import printable
from leaderboard.formats.bundle import Bundle, Progress, unpack
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.reader import read_results
from leaderboard.formats.submission import Submission
from leaderboard.importing.drafts import Draft, build_draft
from leaderboard.models import Revision, blobs
from leaderboard.models.tasks import StoredCatalogue
from leaderboard.project.scratch import scratch_folder


@dataclass(frozen=True)
class ParsedFiles:
    bundle: Bundle
    # There is one submission for each run in the files. Only a table of results has several.
    submissions: list[Submission]

    def repair_stored_files(self) -> int:
        """Replaces lost or damaged stored copies of these files, and returns how many it replaced."""
        return repair_stored_files_from(
            self.bundle, [submission.content_hash for submission in self.submissions]
        )

    def build_drafts(self, origin: Revision.Origin = Revision.Origin.IMPORT) -> list[Draft]:
        file_list = blobs.file_list_digest(self.bundle)
        drafts = [build_draft(submission, origin, file_list) for submission in self.submissions]
        for draft in drafts:
            draft.revision.file_name = self.bundle.name
        return drafts


@contextmanager
def parsed_files(
    path: Path, name: str, options: ImportOptions, progress: Progress, *, public_tasks_only: bool = False
) -> Iterator[ParsedFiles]:
    """Yields the runs that are read from a path. Their unpacked files last until the block ends."""
    with scratch_folder() as scratch:
        bundle = unpack(path, printable(name), scratch, settings.LEADERBOARD_LIMITS, progress)
        submissions = read_results(bundle, StoredCatalogue(public_only=public_tasks_only), progress)
        check_id_names_one_run(options, run_count=len(submissions))
        _adopt_first_release_hashes(submissions, options)
        yield ParsedFiles(bundle=bundle, submissions=submissions)


def check_id_names_one_run(options: ImportOptions, run_count: int) -> None:
    if options.id and run_count > 1:
        raise LeaderboardError(
            f"The table holds {run_count} runs, so one id cannot name them. Add a run_id column.", field="id"
        )


def _adopt_first_release_hashes(submissions: list[Submission], options: ImportOptions) -> None:
    """Gives each submission that this site's first release already stored the content hash that it had then.

    That release hashed tables differently. Under today's hash, importing the same table again would look
    like importing new results.
    """
    hashes_by_file_list: dict[str, set[str]] = {}
    adopted_hashes = {}
    for submission in submissions:
        if not submission.first_release_hash:
            continue
        # If the table has columns that the first release did not read, and the admin asks to replace the run,
        # the new hash is kept. The table then counts as new results, and the run gains those columns.
        if options.replace and submission.has_later_columns:
            continue
        # The first release hashed neither the table's headers nor the manifest, so a revision with its hash
        # may be from a different table. To make sure, its stored files are hashed again in today's way.
        revisions = Revision.objects.filter(content_hash=submission.first_release_hash)
        for file_list in revisions.values_list("files_blob", flat=True):
            if file_list not in hashes_by_file_list:
                hashes_by_file_list[file_list] = _content_hashes_of_stored_files(file_list)
            if submission.content_hash in hashes_by_file_list[file_list]:
                adopted_hashes[submission.content_hash] = submission.first_release_hash
                break
    for submission in submissions:
        submission.content_hash = adopted_hashes.get(submission.content_hash, submission.content_hash)
        sibling_hashes = tuple(
            adopted_hashes.get(sibling_hash, sibling_hash)
            for sibling_hash in submission.manifest.sibling_hashes
        )
        submission.manifest = replace(submission.manifest, sibling_hashes=sibling_hashes)


def _content_hashes_of_stored_files(file_list: str) -> set[str]:
    """Reads stored files again, and returns the hash of each run in them. Unreadable files have none."""
    try:
        with scratch_folder() as scratch:
            bundle = blobs.stored_bundle("The stored table", file_list, scratch)
            return {submission.content_hash for submission in read_results(bundle, StoredCatalogue())}
    except RetryableError:
        raise
    except (FileNotFoundError, msgspec.DecodeError, LeaderboardError):
        return set()

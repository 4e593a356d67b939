"""From a file or a folder to drafts, and for the command on to the board."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
from django.conf import settings
from django.db import transaction

from leaderboard.actions.stored_files import keep_files
from leaderboard.actions.transactions import rehearsing, write_transaction
from leaderboard.core.errors import LeaderboardError, ProblemCollector
from leaderboard.core.names import printable
from leaderboard.formats.bundle import Bundle, Progress, no_progress, unpack
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.reader import read_results
from leaderboard.formats.submission import Submission
from leaderboard.importing.drafts import store_draft
from leaderboard.importing.previews import Preview, Report, preview, publish_and_report
from leaderboard.models import Revision, Upload, UploadPart, blobs
from leaderboard.models.tasks import StoredCatalogue
from leaderboard.project.scratch import scratch_folder


@dataclass(frozen=True)
class ParsedFiles:
    bundle: Bundle
    submissions: list[Submission]
    origin: Revision.Origin = Revision.Origin.IMPORT

    def store(self) -> list[Revision]:
        listing = blobs.file_list_digest(self.bundle)
        return [store_draft(each, self.origin, listing) for each in self.submissions]

    def store_in(self, upload: Upload, options: ImportOptions) -> list[UploadPart]:
        saved = msgspec.to_builtins(options)
        return [
            UploadPart.objects.create(upload=upload, draft=draft, options=saved) for draft in self.store()
        ]


@contextmanager
def reading(path: Path, name: str, options: ImportOptions, progress: Progress) -> Iterator[ParsedFiles]:
    """The slow part, which comes before any transaction so that other writers hardly wait."""
    with scratch_folder() as scratch:
        bundle = unpack(path, printable(name), scratch, settings.LEADERBOARD_LIMITS, progress)
        submissions = read_results(bundle, StoredCatalogue(), progress)
        check_fits(options, len(submissions))
        yield ParsedFiles(bundle, submissions)


def check_fits(options: ImportOptions, runs: int) -> None:
    if options.id and runs > 1:
        raise LeaderboardError(
            f"The table holds {runs} runs, so one id cannot name them. Add a run_id column."
        )


def import_results(
    path: Path, options: ImportOptions, *, dry_run: bool = False, progress: Progress = no_progress
) -> list[Report]:
    """All or nothing."""
    with (
        reading(path, path.resolve().name, options, progress) as read,
        (rehearsing if dry_run else write_transaction)(),
    ):
        reports, problems = [], ProblemCollector()
        for draft in read.store():
            with problems.collecting():
                reports.append(publish_and_report(draft, options))
        problems.raise_any()
        if not dry_run and not all(report.changes_nothing for report in reports):
            keep_files(read.bundle)
    return reports


def import_draft(
    path: Path, options: ImportOptions, *, dry_run: bool = False, progress: Progress = no_progress
) -> tuple[Upload | None, list[Preview]]:
    """Leaves an upload for an admin to publish, unless it would change nothing or is waiting already."""
    name = printable(path.resolve().name)
    with reading(path, name, options, progress) as read, write_transaction():
        same = UploadPart.objects.filter(draft__content_hash=read.submissions[0].content_hash)
        waiting = next(
            (part.upload for part in same if msgspec.convert(part.options, ImportOptions) == options), None
        )
        upload = Upload.objects.create(name=name[:255])
        previews = [
            preview(part.draft_id, options) for part in read.store_in(upload, options) if part.draft_id
        ]
        if (
            dry_run
            or waiting
            or all(each.report and each.report.changes_nothing and not each.blockers for each in previews)
        ):
            transaction.set_rollback(True)
            return waiting, previews
        keep_files(read.bundle)
    return upload, previews

"""Parses a revision's stored files again, as this release would import them."""

import sys
from dataclasses import replace

import msgspec

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.core.problems import Code
from leaderboard.formats.reader import read_results
from leaderboard.formats.submission import Catalogue, Submission
from leaderboard.models import Result, Revision, blobs
from leaderboard.project.scratch import scratch_folder

# `read_again` raises one of these if the files are missing, damaged or invalid, or if storage fails.
READING_ERRORS = (LeaderboardError, OSError, msgspec.DecodeError)


def read_again(revision: Revision, catalogue: Catalogue) -> Submission:
    """Parses the revision's stored files, and returns the submission from which the revision was made."""
    with scratch_folder() as scratch:
        bundle = blobs.stored_bundle("Its upload", revision.files_blob, scratch)
        # An upload may have only so many tests that the catalogue does not list. That limit is lifted here,
        # because a result that is already stored must stay readable.
        limits = replace(bundle.limits, unlisted_tests=sys.maxsize)
        submissions = read_results(replace(bundle, limits=limits), catalogue)
    # One file of results, such as a CSV, can hold several runs. The content hash tells which of them became
    # this revision. `first_release_hash` is the hash that the first release gave the same run.
    for submission in submissions:
        if revision.content_hash in (submission.content_hash, submission.first_release_hash):
            return submission
    if len(submissions) > 1:
        raise LeaderboardError("It is not clear which run of the table this is.", code=Code.AMBIGUOUS)
    return submissions[0]


def is_ambiguous(error: Exception) -> bool:
    """Returns whether the files were refused only for being ambiguous, such as YAML with a key given twice.

    An earlier release accepted such files, and chose one of the meanings.
    """
    if not isinstance(error, LeaderboardError):
        return False
    return all(problem.code is Code.AMBIGUOUS for problem in error.problems)


def outcomes_as_imported(file_outcomes: Outcomes, stored_result: Result) -> Outcomes:
    """Returns newly parsed outcomes in a form that can be compared with the stored result's.

    Parsing marks a test as absent if the catalogue expects it and the file does not mention it. A test that
    joined the catalogue after the import gets that mark now, but has no status in the stored result. Such
    marks are removed.
    """
    bits = dict(file_outcomes.bits)
    if stored_result.outcomes:
        bits[Status.ABSENT] = file_outcomes.absent & stored_result.outcomes.with_any_status
    return Outcomes(
        bits={status: tests for status, tests in bits.items() if tests}, unlisted=file_outcomes.unlisted
    )

"""Compares the result that a run claims for a task with the one that this site got."""

import msgspec

from leaderboard.core import bitset
from leaderboard.core.counting import CountingRules
from leaderboard.core.figures import MIN_RESOLVED_SCORE
from leaderboard.core.flags import LEGACY_SCORE_TOLERANCE
from leaderboard.core.outcomes import Outcomes, Status

MAX_LISTED_TESTS = 200


class ClaimComparison(msgspec.Struct, frozen=True, kw_only=True):
    """How a re-run of one task compares with the result that the run claims.

    A TaskEvaluation stores these fields as JSON, so their names must not change.
    """

    # `claimed` and `reproduced` are the task's scores, from 0 to 1.
    claimed: float
    reproduced: float
    matches: bool
    # This many tests pass in the claim or the re-run but not both. It is None if only a score is claimed.
    differing: int | None = None
    # Each list names up to MAX_LISTED_TESTS tests that pass only in the claim, or only in the re-run.
    only_claimed: list[str] = []
    only_reproduced: list[str] = []


def compare_with_claim(
    claim: Outcomes | float, reproduced: Outcomes, counting: CountingRules, tolerance_percent: float
) -> ClaimComparison:
    """Compares a re-run with the claimed outcomes or, if the run has no more than that, the claimed score.

    They match if they differ by no more than the tolerance, unless only the claim resolves the task.
    """
    if isinstance(claim, Outcomes):
        return _compare_tests(claim, reproduced, counting, tolerance_percent)
    return _compare_scores(claim, counting.tally(reproduced).score, tolerance_percent)


def _compare_scores(
    claimed_score: float, reproduced_score: float, tolerance_percent: float
) -> ClaimComparison:
    # The claimed score may have been rounded.
    allowed_difference = tolerance_percent / 100 + LEGACY_SCORE_TOLERANCE
    is_close = abs(claimed_score - reproduced_score) <= allowed_difference
    return ClaimComparison(
        claimed=claimed_score,
        reproduced=reproduced_score,
        matches=is_close and not _is_resolved_only_in_claim(claimed_score, reproduced_score),
    )


def _compare_tests(
    claimed: Outcomes, reproduced: Outcomes, counting: CountingRules, tolerance_percent: float
) -> ClaimComparison:
    claimed_tally = counting.tally(claimed)
    reproduced_score = counting.tally(reproduced).score
    # The run could claim nothing about tests that were added to the catalogue after it was imported.
    added_tests = _test_names(reproduced.with_any_status & ~claimed.with_any_status, counting)
    claimed_passes = _passed_tests(claimed, counting)
    reproduced_passes = _passed_tests(reproduced, counting) - added_tests
    only_claimed = sorted(claimed_passes - reproduced_passes)
    only_reproduced = sorted(reproduced_passes - claimed_passes)
    differing_count = len(only_claimed) + len(only_reproduced)
    is_close = 100 * differing_count <= tolerance_percent * claimed_tally.total
    return ClaimComparison(
        claimed=claimed_tally.score,
        reproduced=reproduced_score,
        matches=is_close and not _is_resolved_only_in_claim(claimed_tally.score, reproduced_score),
        differing=differing_count,
        only_claimed=only_claimed[:MAX_LISTED_TESTS],
        only_reproduced=only_reproduced[:MAX_LISTED_TESTS],
    )


def _is_resolved_only_in_claim(claimed_score: float, reproduced_score: float) -> bool:
    return claimed_score >= MIN_RESOLVED_SCORE and reproduced_score < MIN_RESOLVED_SCORE


def _passed_tests(outcomes: Outcomes, counting: CountingRules) -> set[str]:
    """Returns the names of the counted tests that passed, whether or not the catalogue lists them."""
    listed_passes = _test_names(outcomes.passed & counting.counted(outcomes), counting)
    unlisted_statuses = counting.counted_unlisted(outcomes)
    unlisted_passes = {name for name, status in unlisted_statuses.items() if status is Status.PASSED}
    return listed_passes | unlisted_passes


def _test_names(test_bitset: int, counting: CountingRules) -> set[str]:
    return {counting.suite.names[position] for position in bitset.to_positions(test_bitset)}

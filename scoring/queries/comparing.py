"""Compares the result that a run claims for a task with the one that this site got."""

from collections.abc import Set

import msgspec

from leaderboard.core.counting import CountingRules, Tally
from leaderboard.core.figures import MIN_RESOLVED_SCORE
from leaderboard.core.flags import LEGACY_SCORE_TOLERANCE
from leaderboard.core.outcomes import Outcomes, Status

# A ClaimComparison's `only_claimed` and `only_reproduced` each name at most this many tests.
MAX_LISTED_TESTS = 200


class ClaimComparison(msgspec.Struct, frozen=True, kw_only=True):
    """How a re-run of one task compares with the result that the run claims.

    A TaskEvaluation stores these fields as JSON, so their stored names must not change.
    """

    # `claimed` and `reproduced` are the task's scores, from 0 to 1.
    claimed: float
    reproduced: float
    matches: bool
    # This many tests pass in the claim or the re-run but not both. It is None if only a score is claimed.
    differing_count: int | None = msgspec.field(default=None, name="differing")
    # Each list names up to MAX_LISTED_TESTS tests that pass only in the claim, or only in the re-run.
    only_claimed: list[str] = []
    only_reproduced: list[str] = []
    # The original fails this many counted tests here, which were therefore left out of the comparison.
    left_out: int = 0


def compare_with_claim(
    claim: Outcomes | float,
    reproduced: Outcomes,
    counting: CountingRules,
    tolerance_percent: float,
    failed_by_original: Set[str] = frozenset(),
) -> ClaimComparison:
    """Compares a re-run with a claim, which is either the outcome of each test or only a score.

    They match if they differ by no more than `tolerance_percent` of the tests, unless the claim resolves the
    task and the re-run does not. `failed_by_original` names the counted tests that even the task's original
    fails on this site. They are left out of the comparison.
    """
    if isinstance(claim, Outcomes):
        return _compare_tests(claim, reproduced, counting, tolerance_percent, failed_by_original)
    return _compare_scores(claim, reproduced, counting, tolerance_percent, failed_by_original)


def _compare_scores(
    claimed_score: float,
    reproduced: Outcomes,
    counting: CountingRules,
    tolerance_percent: float,
    failed_by_original: Set[str],
) -> ClaimComparison:
    # A score alone does not say how the run did on the tests that the original fails here, so a range of
    # claims is plausible. If the original fails 10 of 100 tests, and the re-run passes 70 of the other 90,
    # the range is from 70% to 80%.
    reproduced_tally = counting.tally(reproduced)
    compared_pass_count = len(_passed_tests(reproduced, counting) - failed_by_original)
    lowest_score = Tally(passed=compared_pass_count, total=reproduced_tally.total).score
    highest_score = Tally(
        passed=compared_pass_count + len(failed_by_original), total=reproduced_tally.total
    ).score
    # The claimed score may have been rounded.
    allowed_difference = tolerance_percent / 100 + LEGACY_SCORE_TOLERANCE
    is_close = lowest_score - allowed_difference <= claimed_score <= highest_score + allowed_difference
    return ClaimComparison(
        claimed=claimed_score,
        reproduced=reproduced_tally.score,
        matches=is_close and not _is_resolved_only_in_claim(claimed_score, highest_score),
        left_out=len(failed_by_original),
    )


def _compare_tests(
    claimed: Outcomes,
    reproduced: Outcomes,
    counting: CountingRules,
    tolerance_percent: float,
    failed_by_original: Set[str],
) -> ClaimComparison:
    claimed_tally = counting.tally(claimed)
    reproduced_tally = counting.tally(reproduced)
    compared_passes = _passed_tests(reproduced, counting) - failed_by_original
    # The re-run would have this score if it had also passed every test that the original fails here.
    highest_score = Tally(
        passed=len(compared_passes) + len(failed_by_original), total=reproduced_tally.total
    ).score
    # The run could claim nothing about tests that were added to the catalogue after it was imported.
    added_tests = counting.suite.names_in(reproduced.with_any_status & ~claimed.with_any_status)
    claimed_passes = _passed_tests(claimed, counting) - failed_by_original
    reproduced_passes = compared_passes - added_tests
    only_claimed = sorted(claimed_passes - reproduced_passes)
    only_reproduced = sorted(reproduced_passes - claimed_passes)
    differing_count = len(only_claimed) + len(only_reproduced)
    compared_count = claimed_tally.total - len(failed_by_original - added_tests)
    is_close = 100 * differing_count <= tolerance_percent * compared_count
    return ClaimComparison(
        claimed=claimed_tally.score,
        reproduced=reproduced_tally.score,
        matches=is_close and not _is_resolved_only_in_claim(claimed_tally.score, highest_score),
        differing_count=differing_count,
        only_claimed=only_claimed[:MAX_LISTED_TESTS],
        only_reproduced=only_reproduced[:MAX_LISTED_TESTS],
        left_out=len(failed_by_original),
    )


def _is_resolved_only_in_claim(claimed_score: float, reproduced_score: float) -> bool:
    return claimed_score >= MIN_RESOLVED_SCORE and reproduced_score < MIN_RESOLVED_SCORE


def _passed_tests(outcomes: Outcomes, counting: CountingRules) -> set[str]:
    """Returns the names of the counted tests that passed, whether or not the catalogue lists them."""
    listed_passes = counting.suite.names_in(outcomes.passed & counting.counted(outcomes))
    unlisted_statuses = counting.counted_unlisted(outcomes)
    unlisted_passes = {name for name, status in unlisted_statuses.items() if status is Status.PASSED}
    return listed_passes | unlisted_passes

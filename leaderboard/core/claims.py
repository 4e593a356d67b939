"""Compares what score.json claims for a task with the outcomes in that task's eval.json.

A run has both files: eval.json is the evaluator's raw output, and score.json is the submitter's summary.

An unlisted test is one that the catalogue does not list. Tests that a model writes into its workspace are run
together with the task's tests, and so appear in eval.json as unlisted tests. Newer official runs leave such
tests out of score.json, from which the official board is made.
"""

import math
from typing import NamedTuple

from leaderboard.core import bitset
from leaderboard.core.counting import CountingRules
from leaderboard.core.display import first_few, plural, shortened, task_percent
from leaderboard.core.flags import LEGACY_SCORE_TOLERANCE, Finding, FlagCode
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.core.suite import Suite

_MAX_TEST_NAME_LENGTH_IN_FLAG = 150


class CheckedClaim(NamedTuple):
    """The result of comparing a claim, which is what score.json says about one task, with its eval.json."""

    outcomes_to_score: Outcomes
    # The claim agrees if it matches eval.json, or differs from it only by leaving out unlisted tests.
    agrees: bool
    findings: list[Finding]


def check_claim(claim: Outcomes | float, evaluated: Outcomes, suite: Suite) -> CheckedClaim:
    """Compares score.json's outcomes or bare score with eval.json's outcomes, and chooses which to score.

    A bare score is one number for the task, without the tests' outcomes. If the two files agree, the unlisted
    tests that score.json leaves out are not scored. If they disagree, all of eval.json's outcomes are scored.
    """
    counting = CountingRules(suite)
    covered_outcomes = outcomes_covered_by(claim, evaluated, counting)
    if isinstance(claim, Outcomes):
        differing_tests = _differing_tests(claim, covered_outcomes, counting)
        if differing_tests:
            mismatch = _outcomes_mismatch(claim, evaluated, differing_tests, counting)
            return CheckedClaim(outcomes_to_score=evaluated, agrees=False, findings=[mismatch])
    elif abs(claim - counting.tally(covered_outcomes).score) > LEGACY_SCORE_TOLERANCE:
        mismatch = _score_mismatch(claim, counting.tally(evaluated).score)
        return CheckedClaim(outcomes_to_score=evaluated, agrees=False, findings=[mismatch])

    left_out_tests = sorted(evaluated.unlisted.keys() - covered_outcomes.unlisted.keys())
    findings = [_left_out_note(left_out_tests)] if left_out_tests else []
    return CheckedClaim(outcomes_to_score=covered_outcomes, agrees=True, findings=findings)


def outcomes_covered_by(claim: Outcomes | float, evaluated: Outcomes, counting: CountingRules) -> Outcomes:
    """Returns eval.json's outcomes, without the unlisted tests that the claim leaves out.

    Only tests that would count towards the score are removed.

    A bare score names no tests. It is taken to leave out every unlisted test if it is closer to the score
    without those tests than to the score with them.
    """
    unlisted_tests = set(counting.counted_unlisted(evaluated))
    if not unlisted_tests:
        return evaluated
    if isinstance(claim, Outcomes):
        return evaluated.without_unlisted(unlisted_tests - claim.unlisted.keys())

    listed_only = evaluated.without_unlisted(unlisted_tests)
    gap_with_unlisted = abs(claim - counting.tally(evaluated).score)
    gap_without_unlisted = abs(claim - counting.tally(listed_only).score)
    if gap_with_unlisted <= gap_without_unlisted:
        return evaluated
    # The claim may just be the score with the unlisted tests, rounded. In that case the tests are taken to be
    # left out only if the claim exactly equals the score without them.
    is_exact_match = math.isclose(claim, counting.tally(listed_only).score)
    if gap_with_unlisted <= LEGACY_SCORE_TOLERANCE and not is_exact_match:
        return evaluated
    return listed_only


def _differing_tests(claimed: Outcomes, evaluated: Outcomes, counting: CountingRules) -> list[str]:
    """Returns the counted tests that only one of score.json and eval.json has, or that pass in only one."""
    suite = counting.suite
    differing_bits = (claimed.passed ^ evaluated.passed) | (claimed.absent ^ evaluated.absent)
    differing_positions = bitset.to_positions(differing_bits & ~suite.all_ignored)
    differing_unlisted = _unlisted_outcomes(claimed, counting) ^ _unlisted_outcomes(evaluated, counting)
    listed_names = [suite.names[position] for position in differing_positions]
    return listed_names + sorted({name for name, _ in differing_unlisted})


def _unlisted_outcomes(outcomes: Outcomes, counting: CountingRules) -> set[tuple[str, bool]]:
    """Returns the name of each unlisted test that counts towards the score, with whether it passed."""
    return {(name, status is Status.PASSED) for name, status in counting.counted_unlisted(outcomes).items()}


def _score_mismatch(claimed_score: float, evaluated_score: float) -> Finding:
    return Finding(
        code=FlagCode.SCORE_MISMATCH,
        message=f"score.json says {task_percent(claimed_score)}, "
        f"and eval.json, which is used, says {task_percent(evaluated_score)}.",
    )


def _outcomes_mismatch(
    claimed: Outcomes, evaluated: Outcomes, differing_tests: list[str], counting: CountingRules
) -> Finding:
    claimed_tally = counting.tally(claimed)
    evaluated_tally = counting.tally(evaluated)
    return Finding(
        code=FlagCode.SCORE_MISMATCH,
        message=f"score.json says {claimed_tally.passed:,} of {claimed_tally.total:,} passed, and eval.json, "
        f"which is used, says {evaluated_tally.passed:,} of {evaluated_tally.total:,}. "
        f"They differ on {_first_few_tests(differing_tests)}.",
    )


def _left_out_note(tests: list[str]) -> Finding:
    return Finding(
        code=FlagCode.UNLISTED_LEFT_OUT,
        message=f"score.json leaves out {plural(len(tests), 'test')} that eval.json has and the catalogue "
        f"does not list ({_first_few_tests(tests)}). The model may have written such tests itself. "
        "As on the official board, score.json stands.",
    )


def _first_few_tests(tests: list[str]) -> str:
    return first_few([shortened(name, _MAX_TEST_NAME_LENGTH_IN_FLAG) for name in tests])

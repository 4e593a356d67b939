"""Derives the stored scores from what was submitted and from the corrections."""

from leaderboard.core.counting import CountingRules
from leaderboard.core.flags import (
    CODES_FROM_TEST_CHECKS,
    Finding,
    FlagCode,
    check_tests,
    disqualification_flag,
)
from leaderboard.core.outcomes import Outcomes
from leaderboard.core.suite import Suite
from leaderboard.formats.packing import pack_outcomes
from leaderboard.models import Disqualification, Flag, Result, Strike, Task, TaskSuite

_DERIVED_RESULT_FIELDS = ["packed", "score", "passed", "total", "official_score"]


class TaskScorer:
    """Scores results on one task, under the strikes that the task has at this moment."""

    def __init__(self, task_id: str, suite: Suite) -> None:
        strikes = list(Strike.objects.filter(task=task_id))
        self.suite = suite
        self.counting = CountingRules(suite, {strike.test for strike in strikes if strike.is_active})
        # The official score follows the registry's strikes alone, whatever an admin has decided.
        self.official_counting = CountingRules(
            suite, {strike.test for strike in strikes if strike.in_registry}
        )

    def set_scores(self, result: Result, outcomes: Outcomes | None) -> list[Finding]:
        """Sets the result's derived fields, without saving it. Returns the findings about its tests."""
        if outcomes is None:
            result.score = result.reported_score
            result.official_score = result.reported_score
            result.passed = result.reported_passed
            return []
        if outcomes.unlisted:
            # A later catalogue may list tests that were unknown at import.
            outcomes = outcomes.placed_in(self.suite)
        tally = self.counting.tally(outcomes)
        result.packed = pack_outcomes(outcomes)
        result.score = tally.score
        result.passed = tally.passed
        result.total = tally.total
        result.official_score = self.official_counting.tally(outcomes).score
        return list(check_tests(outcomes, self.counting))


def rescore(task_id: str) -> None:
    """Scores every result on a task again, including those of drafts and of earlier revisions."""
    scorer = TaskScorer(task_id, TaskSuite.objects.get(pk=task_id).suite)
    disqualifications = Disqualification.objects.filter(task=task_id)
    disqualification_by_revision = dict(disqualifications.values_list("run__revisions", "reason"))
    results = list(Result.objects.filter(task=task_id).exclude(score=None))
    flags = []
    for result in results:
        findings = scorer.set_scores(result, result.outcomes)
        reason = disqualification_by_revision.get(result.revision_id)
        if reason:
            _set_to_zero(result)
            findings.append(disqualification_flag(reason))
        flags += [
            Flag(revision_id=result.revision_id, task_id=task_id, code=finding.code, message=finding.message)
            for finding in findings
        ]
    # An upsert saves the results, because bulk_update builds a CASE for every row and is many times slower.
    Result.objects.bulk_create(
        results, update_conflicts=True, update_fields=_DERIVED_RESULT_FIELDS, unique_fields=["id"]
    )
    Flag.objects.filter(task=task_id, code__in=[*CODES_FROM_TEST_CHECKS, FlagCode.DISQUALIFIED]).delete()
    Flag.objects.bulk_create(flags)
    Task.objects.filter(pk=task_id).update(counted_count=scorer.counting.expected.bit_count())


def _set_to_zero(result: Result) -> None:
    result.score = 0.0
    result.official_score = 0.0
    # If a result was submitted without a count of passed tests, the count stays unknown.
    if result.passed is not None:
        result.passed = 0

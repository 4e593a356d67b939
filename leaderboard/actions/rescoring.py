"""The stored scores, derived from what was submitted and from the corrections."""

from leaderboard.core.counting import Counting
from leaderboard.core.flags import TEST_CODES, Finding, FlagCode, check_tests
from leaderboard.core.outcomes import Outcomes
from leaderboard.core.suite import Suite
from leaderboard.formats.packing import pack_outcomes
from leaderboard.models import Disqualification, Flag, Result, Strike, Task, TaskSuite


class Scorer:
    def __init__(self, task_id: str, suite: Suite) -> None:
        strikes = list(Strike.objects.filter(task=task_id))
        self.suite = suite
        self.counting = Counting(suite, {strike.test for strike in strikes if strike.is_active})
        self.official = Counting(suite, {strike.test for strike in strikes if strike.in_registry})

    def score(self, result: Result, outcomes: Outcomes | None) -> list[Finding]:
        if outcomes is None:
            result.score = result.official_score = result.reported_score
            result.passed = result.reported_passed
            return []
        if outcomes.unlisted:
            outcomes = outcomes.placed_in(self.suite)
        tally = self.counting.tally(outcomes)
        result.packed = pack_outcomes(outcomes)
        result.score, result.passed, result.total = tally.score, tally.passed, tally.total
        result.official_score = self.official.tally(outcomes).score
        return list(check_tests(outcomes, self.counting))


def flags_of(result: Result, findings: list[Finding]) -> list[Flag]:
    return [
        Flag(revision_id=result.revision_id, task_id=result.task_id, **found._asdict()) for found in findings
    ]


def rescore(task_id: str) -> None:
    """Every revision's result on a task, drafts and history too."""
    scorer = Scorer(task_id, TaskSuite.objects.get(pk=task_id).suite)
    reasons = dict(Disqualification.objects.filter(task=task_id).values_list("run__revisions", "reason"))
    results = list(Result.objects.filter(task=task_id).exclude(score=None))
    flags = []
    for result in results:
        findings = scorer.score(result, result.outcomes)
        if reason := reasons.get(result.revision_id):
            result.score = result.official_score = 0.0
            result.passed = None if result.passed is None else 0
            findings.append(Finding(FlagCode.DISQUALIFIED, f"The run scores 0 on this task. {reason}"))
        flags += flags_of(result, findings)
    # An upsert, because bulk_update builds a CASE for every row and is many times slower.
    derived = ["packed", "score", "passed", "total", "official_score"]
    Result.objects.bulk_create(results, update_conflicts=True, update_fields=derived, unique_fields=["id"])
    Flag.objects.filter(task=task_id, code__in=[*TEST_CODES, FlagCode.DISQUALIFIED]).delete()
    Flag.objects.bulk_create(flags)
    Task.objects.filter(pk=task_id).update(counted_count=scorer.counting.expected.bit_count())

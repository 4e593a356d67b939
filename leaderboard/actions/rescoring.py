"""Derives the stored scores from what was submitted, and from the strikes and disqualifications."""

from collections.abc import Collection, Iterator, Set
from typing import NamedTuple

from django.db import connection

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
from leaderboard.formats.packing import pack_outcomes, unpack_outcomes
from leaderboard.models import Disqualification, Flag, Result, Strike, Task, TaskSuite


class _StoredResult(NamedTuple):
    """The columns that rescoring reads. Making a model instance would take longer than scoring it."""

    id: int
    revision_id: int
    task_id: str
    # `packed` has the outcome of each test, as bytes. It is None if only a score was submitted.
    packed: bytes | memoryview | None
    # The reported values are as they were submitted. No strike or disqualification changes them.
    reported_score: float
    reported_passed: int | None
    total: int | None


class _Scores(NamedTuple):
    """The columns of a result that a strike or a disqualification can change."""

    score: float
    # `official_score` applies only the registry's strikes, while `score` follows the admins' decisions too.
    official_score: float
    passed: int | None
    total: int | None


class TaskScorer:
    """Scores results on one task. `StrikesInForce.scorer` makes one."""

    def __init__(self, suite: Suite, *, struck: Set[str], struck_by_registry: Set[str]) -> None:
        self.suite = suite
        self.counting_rules = CountingRules(suite, struck)
        # The official score follows the registry's strikes alone, whatever an admin has decided.
        self.official_counting = CountingRules(suite, struck_by_registry)

    def set_scores(self, result: Result, outcomes: Outcomes) -> list[Finding]:
        """Sets the result's scores, test counts and packed outcomes, without saving it.

        It returns a Finding, which is a code and a message, for each public flag that the outcomes call for.
        """
        outcomes = self.place_newly_listed_tests(outcomes)
        scores = self.scores(outcomes)
        result.packed = pack_outcomes(outcomes)
        result.score = scores.score
        result.official_score = scores.official_score
        result.passed = scores.passed
        result.total = scores.total
        return list(check_tests(outcomes, self.counting_rules))

    def place_newly_listed_tests(self, outcomes: Outcomes) -> Outcomes:
        """Returns the outcomes, with each test that the suite now lists moved from `unlisted` to `bits`.

        Outcomes are stored as one bit for each test in the task's suite. A test that the suite lacked at
        import is stored by name in `unlisted`, until a newer catalogue adds it to the suite.
        """
        return outcomes.with_known_tests_as_bits(self.suite) if outcomes.unlisted else outcomes

    def scores(self, outcomes: Outcomes) -> _Scores:
        tally = self.counting_rules.tally(outcomes)
        return _Scores(
            score=tally.score,
            official_score=self.official_counting.tally(outcomes).score,
            passed=tally.passed,
            total=tally.total,
        )


class StrikesInForce:
    """The current strikes on the given tasks, loaded together to avoid a query for each task."""

    def __init__(self, task_ids: Collection[str]) -> None:
        strikes = Strike.objects.filter(task__in=task_ids)
        self._struck = strikes.active().tests_by_task()
        self._struck_by_registry = strikes.made_by_registry().tests_by_task()

    def scorer(self, task_id: str, suite: Suite) -> TaskScorer:
        return TaskScorer(
            suite, struck=self._struck[task_id], struck_by_registry=self._struck_by_registry[task_id]
        )


def rescore(*task_ids: str) -> None:
    """Scores every result on the tasks again, including those of drafts and of earlier revisions.

    Give it all the tasks at once. A run's results are stored together, so one pass over them is much
    quicker than a pass for each task.
    """
    strikes = StrikesInForce(task_ids)
    scorers = {
        task_suite.task_id: strikes.scorer(task_suite.task_id, task_suite.suite)
        for task_suite in TaskSuite.objects.filter(task__in=task_ids)
    }
    disqualifications = Disqualification.objects.filter(task__in=task_ids)
    reason_by_result = {
        (revision_id, task_id): reason
        for revision_id, task_id, reason in disqualifications.values_list("run__revisions", "task", "reason")
    }
    scores_by_result = {}
    flags = []
    for result in _stored_results(task_ids):
        scores, findings = _score(result, scorers[result.task_id])
        reason = reason_by_result.get((result.revision_id, result.task_id))
        if reason:
            scores = _zeroed(scores)
            findings.append(disqualification_flag(reason))
        scores_by_result[result.id] = scores
        for code, message in findings:
            flags.append(
                Flag(revision_id=result.revision_id, task_id=result.task_id, code=code, message=message)
            )
    _save_scores(scores_by_result)
    Flag.objects.filter(task__in=task_ids, code__in=[*CODES_FROM_TEST_CHECKS, FlagCode.DISQUALIFIED]).delete()
    Flag.objects.bulk_create(flags)
    for task_id, scorer in scorers.items():
        Task.objects.filter(pk=task_id).update(
            counted_count=scorer.counting_rules.listed_counted_bits.bit_count()
        )


def _stored_results(task_ids: Collection[str]) -> Iterator[_StoredResult]:
    results = Result.objects.filter(task__in=task_ids).exclude(score=None).order_by("revision_id")
    return map(_StoredResult._make, results.values_list(*_StoredResult._fields).iterator())


def _score(result: _StoredResult, scorer: TaskScorer) -> tuple[_Scores, list[Finding]]:
    """Returns a stored result's scores and its flags. Without test outcomes, it keeps its reported score.

    It may also write: if the suite now lists tests that the result had stored by name, the result's outcomes
    are packed and saved again.
    """
    if result.packed is None:
        reported_scores = _Scores(
            score=result.reported_score,
            official_score=result.reported_score,
            passed=result.reported_passed,
            total=result.total,
        )
        return reported_scores, []
    stored_outcomes = unpack_outcomes(result.packed)
    outcomes = scorer.place_newly_listed_tests(stored_outcomes)
    if len(outcomes.unlisted) < len(stored_outcomes.unlisted):
        Result.objects.filter(pk=result.id).update(packed=pack_outcomes(outcomes))
    return scorer.scores(outcomes), list(check_tests(outcomes, scorer.counting_rules))


def _zeroed(scores: _Scores) -> _Scores:
    # If a result was submitted without a count of passed tests, the count stays unknown.
    passed = None if scores.passed is None else 0
    return _Scores(score=0.0, official_score=0.0, passed=passed, total=scores.total)


def _save_scores(scores_by_result: dict[int, _Scores]) -> None:
    # A strike can change 60,000 results while other writers wait. Django's bulk methods take several times
    # as long to build their statements as the database takes to run this one.
    with connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE leaderboard_result SET score = %s, official_score = %s, passed = %s, total = %s "
            "WHERE id = %s",
            [(*scores, result_id) for result_id, scores in scores_by_result.items()],
        )

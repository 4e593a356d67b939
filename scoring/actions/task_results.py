"""Scores and stores the result of one evaluated task."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings

from leaderboard.actions.stored_files import store_files_for
from leaderboard.actions.transactions import write_transaction
from leaderboard.core import flags
from leaderboard.core.claims import outcomes_covered_by
from leaderboard.core.names import printable
from leaderboard.core.outcomes import Outcomes
from leaderboard.formats.bundle import Bundle
from leaderboard.formats.evals import read_eval_statuses
from leaderboard.jobs.leases import Lease
from leaderboard.models import QuotaUse, Revision
from leaderboard.queries.tasks import counting_rules_for
from scoring.actions.evaluations import follow_up_task_change
from scoring.calls.replay import Replay, reasons_to_hold_from_replay
from scoring.harness.branch_results import describe_junit_fault
from scoring.harness.eval_json import encode_eval_json
from scoring.harness.records import HarnessResult
from scoring.models import Control, TaskEvaluation
from scoring.queries.comparing import compare_with_claim
from scoring.queries.controls import (
    ControlSummary,
    counted_failures,
    summarise_control,
    wholly_failed_branches,
)


@dataclass(frozen=True, kw_only=True)
class TestedSolution:
    """All that building, testing and replaying one solution has shown."""

    harness_result: HarnessResult
    # The environment records the image, the harness's version, the limits and the network policy.
    environment: dict[str, Any]
    # The control is None if the task has no original.
    control: Control | None
    replay: Replay


def store_result(
    task_evaluation: TaskEvaluation, tested: TestedSolution, *, lease: Lease, scratch: Path
) -> None:
    """Stores the task's eval.json, its score, and any reasons to hold the solution for review.

    The job is finished in the same transaction.
    """
    task_id = task_evaluation.task_id
    harness_result = tested.harness_result
    control = tested.control
    bundle = Bundle(task_id, scratch, settings.LEADERBOARD_LIMITS)
    content = encode_eval_json(harness_result.eval_json, max_bytes=bundle.limits.parsed_bytes)
    eval_blob = bundle.add("eval.json", [content])

    # The file is read back as an import reads it, so that this score is the one that the draft will have.
    eval_file = read_eval_statuses(content, "eval.json")
    counting = counting_rules_for(task_id)
    bundle.limits.check_unlisted_tests("The result", eval_file.status_by_test, counting.suite)
    outcomes = Outcomes.from_statuses(eval_file.status_by_test, counting.suite)
    failed_by_original = counted_failures(control, counting) if control else set()
    control_summary = summarise_control(control, failed_by_original, counting) if control else None
    verified_revision = task_evaluation.evaluation.revision
    comparison = None
    if verified_revision:
        claim = _claim_of(verified_revision, task_id)
        # A solution may bring tests of its own, which the catalogue does not list. In a verification they
        # count only if the run's claimed result counted them too.
        outcomes = outcomes_covered_by(claim, outcomes, counting)
        comparison = compare_with_claim(
            claim, outcomes, counting, settings.LEADERBOARD_VERIFY_PERCENT, failed_by_original
        )
    tally = counting.tally(outcomes)
    findings = [
        *flags.check_errors(eval_file.error_code, eval_file.branch_errors, counting.suite),
        *flags.check_tests(outcomes, counting),
    ]

    reasons_to_hold = harness_result.audit_findings + reasons_to_hold_from_replay(
        tested.replay, settings.LEADERBOARD_REPLAY_PERCENT
    )
    notes = [describe_junit_fault(branch) for branch in harness_result.branches_with_unexplained_junit_fault]
    for finding in findings:
        # Tests that the catalogue lacks need a review, because the solution may have added them.
        if finding.code is flags.FlagCode.UNLISTED_TESTS:
            reasons_to_hold.append(finding.message)
        else:
            notes.append(finding.message)
    # A verification leaves out the tests that the original fails. So if the original fails every test of a
    # branch, it does not matter that the branch lacked a package, and that is not reported.
    uncompared_branches = wholly_failed_branches(failed_by_original, counting) if verified_revision else set()
    missing_packages = [
        f"The branch {branch} lacked a package: {printable(line)}"
        for branch, line in harness_result.missing_packages.items()
        if branch not in uncompared_branches
    ]

    with write_transaction():
        lease.finish()
        TaskEvaluation.objects.filter(pk=task_evaluation.pk).update(
            eval_blob=eval_blob.digest,
            eval_size=eval_blob.size,
            environment=tested.environment,
            passed=tally.passed,
            total=tally.total,
            audit=reasons_to_hold,
            missing_packages=missing_packages,
            control_problem=_control_problem(control_summary, is_verification=bool(verified_revision)),
            control=msgspec.to_builtins(control_summary),
            replay=msgspec.to_builtins(tested.replay),
            notes=notes + harness_result.limit_notes,
            comparison=msgspec.to_builtins(comparison),
        )
        team = task_evaluation.evaluation.team
        if team:
            QuotaUse.objects.create(
                team=team, kind=QuotaUse.Kind.EVALUATED_TASK, task_id=task_id, job=task_evaluation.job
            )
        follow_up_task_change(task_evaluation.evaluation_id)
        store_files_for(task_evaluation.file_owner, bundle)


def _control_problem(control: ControlSummary | None, *, is_verification: bool) -> str:
    """Returns why the original's failures make the task inconclusive, or "" if they do not."""
    if control is None or not control.failed:
        return ""
    if is_verification:
        # A verification compares only the tests that the original passes. So it is inconclusive only if the
        # original passes none.
        is_inconclusive = control.failed == control.counted
    else:
        is_inconclusive = 100 * control.failed > settings.LEADERBOARD_VERIFY_PERCENT * control.counted
    return control.description if is_inconclusive else ""


def _claim_of(revision: Revision, task_id: str) -> Outcomes | float:
    """Returns what the revision claims for the task: each test's outcome, or else just the score."""
    claimed_result = revision.results.get(task=task_id)
    return claimed_result.outcomes or claimed_result.reported_score or 0.0

"""Scores and stores the result of one evaluated task."""

from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings

from leaderboard.actions.stored_files import reference_files
from leaderboard.actions.transactions import write_transaction
from leaderboard.core import flags
from leaderboard.core.claims import outcomes_covered_by
from leaderboard.core.names import printable
from leaderboard.core.outcomes import Outcomes
from leaderboard.formats.bundle import Bundle
from leaderboard.formats.evals import read_eval_statuses
from leaderboard.jobs.leases import Lease
from leaderboard.models import Revision
from leaderboard.queries.tasks import counting_for
from scoring.actions.evaluations import follow_up_task_change
from scoring.harness.eval_json import encode_eval_json
from scoring.harness.records import HarnessResult
from scoring.models import TaskEvaluation
from scoring.queries.comparing import compare_with_claim


def store_result(
    task_evaluation: TaskEvaluation,
    harness_result: HarnessResult,
    *,
    environment: dict[str, Any],
    lease: Lease,
    scratch: Path,
) -> None:
    """Stores the eval.json with its score and findings, and finishes the job in the same transaction."""
    task_id = task_evaluation.task_id
    bundle = Bundle(task_id, scratch, settings.LEADERBOARD_LIMITS)
    content = encode_eval_json(harness_result.eval_json, max_bytes=bundle.limits.parsed_bytes)
    eval_blob = bundle.add("eval.json", [content])

    # The file is read back as an import reads it, so that this score is the one that the draft will have.
    eval_file = read_eval_statuses(content, "eval.json")
    counting = counting_for(task_id)
    outcomes = Outcomes.from_records(eval_file.status_by_test, counting.suite)
    verified_revision = task_evaluation.evaluation.revision
    comparison = None
    if verified_revision:
        claim = _claim_of(verified_revision, task_id)
        # A re-run also runs any tests that the model wrote. They count only if the run counted them.
        outcomes = outcomes_covered_by(claim, outcomes, counting)
        comparison = compare_with_claim(claim, outcomes, counting, settings.LEADERBOARD_VERIFY_PERCENT)
    tally = counting.tally(outcomes)
    findings = [
        *flags.check_errors(eval_file.error_code, eval_file.branch_errors, counting.suite),
        *flags.check_tests(outcomes, counting),
    ]

    reasons_to_hold = list(harness_result.audit_findings)
    notes = []
    for finding in findings:
        # Tests that the catalogue lacks need a review, because the solution may have added them.
        if finding.code is flags.FlagCode.UNLISTED_TESTS:
            reasons_to_hold.append(finding.message)
        else:
            notes.append(finding.message)
    missing_packages = [
        f"The branch {branch} lacked a package: {printable(line)}"
        for branch, line in harness_result.missing_packages.items()
    ]

    with write_transaction():
        lease.finish()
        TaskEvaluation.objects.filter(pk=task_evaluation.pk).update(
            eval_blob=eval_blob.digest,
            eval_size=eval_blob.size,
            environment=environment,
            passed=tally.passed,
            total=tally.total,
            audit=reasons_to_hold,
            missing_packages=missing_packages,
            notes=notes + harness_result.limit_notes,
            comparison=msgspec.to_builtins(comparison),
        )
        follow_up_task_change(task_evaluation.evaluation_id)
        reference_files(task_evaluation.file_owner, bundle)


def _claim_of(revision: Revision, task_id: str) -> Outcomes | float:
    """Returns the outcomes that the revision has for the task, or else its bare score."""
    claimed_result = revision.results.get(task=task_id)
    return claimed_result.outcomes or claimed_result.reported_score or 0.0

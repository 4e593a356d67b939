"""Brings a run's flags, evidence and history in line with what re-running it has shown."""

from leaderboard.actions.history import record_event
from leaderboard.actions.transactions import bump_data_version
from leaderboard.core.display import task_percent
from leaderboard.core.evidence import Evidence
from leaderboard.core.flags import FlagCode
from leaderboard.models import Event, Flag, Revision
from scoring.models import Evaluation
from scoring.queries.status import EvaluationStatus
from scoring.queries.verification import VerificationSummary, VerifiedTask, verification_of


def publish_verification(status: EvaluationStatus, revision: Revision) -> None:
    """Flags each mismatch and sets the revision's evidence. The claimed scores never change.

    A mismatch is a task whose re-run here did not match the run's claim, or whose solution an admin rejected.
    """
    verification = verification_of(revision)
    revision.flags.filter(code=FlagCode.NOT_REPRODUCED).delete()
    Flag.objects.bulk_create(
        Flag(
            revision=revision,
            task=mismatch.task,
            code=FlagCode.NOT_REPRODUCED,
            message=_describe_mismatch(mismatch),
        )
        for mismatch in verification.mismatches
    )
    Revision.objects.filter(pk=revision.pk).update(evidence=_evidence_after(verification, revision))
    if not Revision.objects.filter(pk=revision.pk).exclude(run=None).exists():
        # This revision is a draft, so nothing goes into the public history. Its verification becomes public
        # when the draft is published.
        return

    # The history gets one entry when the evaluation is over, and another only if the summary changes.
    summary_in_history = status.evaluation.announced
    summary_is_new = summary_in_history != verification.summary
    if verification.verified_tasks and not status.is_active and summary_is_new:
        Evaluation.objects.filter(pk=status.evaluation.pk).update(announced=verification.summary)
        record_event(Event.Kind.VERIFIED, f"{verification.summary}.", run=revision.run)
    bump_data_version()


def _evidence_after(verification: VerificationSummary, revision: Revision) -> Evidence:
    evidence = Evidence.REPRODUCED if verification.reproduced else Evidence(revision.imported_evidence)
    # A run that this site evaluated was already imported with the evidence `reproduced`. After a mismatch,
    # falling back on the imported evidence would keep that level, so it is lowered here.
    if verification.mismatches and evidence is Evidence.REPRODUCED:
        return Evidence.TESTS
    return evidence


def _describe_mismatch(mismatch: VerifiedTask) -> str:
    if mismatch.rejection_reason:
        return f"Re-run here, its solution was rejected on review. {mismatch.rejection_reason}"
    comparison = mismatch.comparison
    claimed = task_percent(comparison.claimed)
    reproduced = task_percent(comparison.reproduced)
    description = f"It claims {claimed}, and scored {reproduced} when re-run here."
    if comparison.differing_count:
        description += f" Tests that differ: {comparison.differing_count:,}."
    left_out_count = comparison.left_out
    if left_out_count:
        description += f" Tests left out, because the original fails them here: {left_out_count:,}."
    return description

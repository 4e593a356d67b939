"""Stores and undoes an admin's verdicts on conduct findings.

Each function takes a review, which holds one run's findings on one task. Read the review and call the
function inside the same `write_transaction`, so that the findings cannot change in between.
"""

from collections.abc import Collection
from dataclasses import asdict

from django.contrib.auth.models import User
from django.db.models import Q

from leaderboard.actions import runs
from leaderboard.actions.history import checked_reason
from leaderboard.actions.transactions import bump_data_version
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import ConductVerdict, Revision
from leaderboard.queries.review.findings import ReviewItem, TaskReview


class StaleReviewError(LeaderboardError):
    """A form names a finding that is no longer open, or a verdict that no longer stands."""

    def __init__(self) -> None:
        super().__init__("These findings have changed since you opened the page, so nothing was done.")


def dismiss(review: TaskReview, keys: Collection[str], reason: str, user: User) -> None:
    """Dismisses the open findings that have these keys. Only staff see the reason."""
    items = _open_items(review, keys)
    if not reason.strip():
        raise LeaderboardError("Give a reason, for the other admins.", field="reason")
    _store_verdicts(items, ConductVerdict.Kind.DISMISSED, checked_reason(reason), user)


def disqualify(review: TaskReview, keys: Collection[str], reason: str, user: User) -> None:
    """Disqualifies the run on the review's task, because of the open findings that have these keys.

    A published run scores 0 on the task at once. For a draft, that happens when it is published.
    """
    items = _open_items(review, keys)
    reason = checked_reason(reason)
    # The candidate is what is under review: a published run, or a draft, whose `run` is None.
    candidate = review.candidate
    if not candidate.revision.results.filter(task=review.task_id).exclude(score=None).exists():
        raise LeaderboardError(f"There is no score on {review.task_id} to set to 0.", field="task")
    _store_verdicts(items, ConductVerdict.Kind.DISQUALIFIED, reason, user)
    if candidate.run:
        runs.store_disqualification(candidate.run, review.task_id, reason)


def undo(review: TaskReview, verdict_id: str, reason: str) -> None:
    """Undoes a verdict, which reopens its finding.

    Undoing a disqualification undoes all the verdicts that disqualify the review's task. `reason` is needed
    only to undo the disqualification of a published run.
    """
    verdict_by_id = {str(item.verdict.pk): item.verdict for item in review.items if item.verdict}
    verdict = verdict_by_id.get(verdict_id)
    if verdict is None:
        raise StaleReviewError
    if not verdict.disqualifies:
        verdict.delete()
    elif review.candidate.run:
        runs.requalify(review.candidate.run, review.task_id, reason)
    else:
        ConductVerdict.objects.filter(pk__in=verdict_by_id, kind=ConductVerdict.Kind.DISQUALIFIED).delete()
    _bump_data_version_if_published({verdict.digest})


def _open_items(review: TaskReview, keys: Collection[str]) -> list[ReviewItem]:
    if not keys:
        raise LeaderboardError("Tick the findings that your verdict is about.", field="finding")
    items = [item for item in review.open_items if item.key in keys]
    if len(items) < len(set(keys)):
        raise StaleReviewError
    return items


def _store_verdicts(items: list[ReviewItem], kind: ConductVerdict.Kind, reason: str, user: User) -> None:
    for item in items:
        rule_and_location = asdict(item.finding)
        excerpt = rule_and_location.pop("excerpt")
        # The finding may already have a verdict, given on another run with the same file. That is replaced.
        ConductVerdict.objects.filter(task=item.task_id, digest=item.digest, **rule_and_location).delete()
        ConductVerdict.objects.create(
            task_id=item.task_id,
            digest=item.digest,
            excerpt=excerpt,
            kind=kind,
            reason=reason,
            user=user,
            **rule_and_location,
        )
    _bump_data_version_if_published({item.digest for item in items})


def _bump_data_version_if_published(digests: set[str]) -> None:
    """Makes the caches stale if the verdicts concern a published run.

    Even a dismissal changes such a run's public page, which says how many of its tasks an admin reviewed.

    `digests` has the `digest` of each verdict. That is the hash of a trajectory or a solution, or the
    revision's `results_hash` if the finding is about a suspiciously high score.

    A verdict that concerns only drafts must change nothing in public, not even an ETag.
    """
    has_file = Q(results__trajectory_blob__in=digests) | Q(results__solution_blob__in=digests)
    if Revision.objects.exclude(run=None).filter(has_file | Q(results_hash__in=digests)).exists():
        bump_data_version()

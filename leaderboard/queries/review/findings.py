"""Gathers the conduct findings on each task of a run or a draft, with their verdicts, for staff only.

A "candidate" is the run or the draft that is under review.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from leaderboard.conduct.findings import ConductFinding, Rule
from leaderboard.models import ConductVerdict, FileAnalysis, StoredFinding
from leaderboard.queries.review.candidates import ReviewCandidate
from leaderboard.queries.review.high_scores import high_scores
from leaderboard.queries.review.verdicts import (
    TaskFile,
    disqualification_reasons,
    revisions_by_file,
    verdicts_by_revision,
    verdicts_in_force,
)

_FINDING_KEY_LENGTH = 16


@dataclass(frozen=True, kw_only=True)
class ReviewItem:
    """A finding, with the verdict on it if it has one."""

    task_id: str
    # This is the hash of the file that the finding is about. For a finding about a score, it is the hash of
    # the revision's results.
    digest: str
    finding: ConductFinding
    verdict: ConductVerdict | None = None
    # For a finding about a suspiciously high score, this is how far the score is above the one that the run's
    # strength and the task's difficulty predict. It is 0 for a finding in a file.
    excess: float = 0

    @classmethod
    def of_verdict(cls, verdict: ConductVerdict) -> "ReviewItem":
        return cls(task_id=verdict.task_id, digest=verdict.digest, finding=verdict.finding, verdict=verdict)

    @property
    def key(self) -> str:
        """The finding's id in an admin's HTML form. It stays the same when the file is analysed again."""
        finding = self.finding
        place = (self.task_id, self.digest, finding.rule.value, finding.step, finding.path, finding.line)
        return hashlib.sha256(ascii(place).encode()).hexdigest()[:_FINDING_KEY_LENGTH]


@dataclass(frozen=True, kw_only=True)
class TaskReview:
    """The findings on one task of a run or a draft."""

    candidate: ReviewCandidate
    task_id: str
    items: list[ReviewItem] = field(default_factory=list)
    # This is blank unless the run is disqualified on the task, or the draft will be when it is published.
    disqualification_reason: str

    @property
    def open_items(self) -> list[ReviewItem]:
        """Returns the findings that wait for a verdict. The list is empty once the task is disqualified."""
        if self.disqualification_reason:
            return []
        return [item for item in self.items if item.verdict is None]

    @property
    def disqualifying_verdict(self) -> ConductVerdict | None:
        verdicts = [item.verdict for item in self.items if item.verdict and item.verdict.disqualifies]
        return verdicts[0] if verdicts else None

    @property
    def rules(self) -> list[Rule]:
        return list(dict.fromkeys(item.finding.rule for item in self.items))


def task_reviews(candidates: Sequence[ReviewCandidate]) -> list[TaskReview]:
    """Returns each task that has a finding or a verdict, with the most pressing first."""
    detected_items_by_revision = defaultdict(list)
    for revision_id, item in (*_findings_in_files(candidates), *_findings_in_scores(candidates)):
        detected_items_by_revision[revision_id].append(item)
    verdicts = verdicts_by_revision([candidate.revision for candidate in candidates])
    reasons_by_run = disqualification_reasons([candidate.run for candidate in candidates if candidate.run])

    reviews = []
    for candidate in candidates:
        candidate_verdicts = verdicts[candidate.revision.pk]
        if candidate.run:
            reasons = reasons_by_run[candidate.run.id]
        else:
            reasons = {
                verdict.task_id: verdict.reason for verdict in candidate_verdicts if verdict.disqualifies
            }
        # A verdict stores a copy of its finding. That copy replaces the finding with the same key, and is
        # listed even if the conduct rules no longer give that finding.
        judged_items = [
            ReviewItem.of_verdict(verdict) for verdict in verdicts_in_force(candidate_verdicts, reasons)
        ]
        detected_items = detected_items_by_revision[candidate.revision.pk]
        item_by_key = {item.key: item for item in detected_items + judged_items}
        items_by_task = defaultdict(list)
        for item in item_by_key.values():
            items_by_task[item.task_id].append(item)
        reviews += [
            TaskReview(
                candidate=candidate,
                task_id=task_id,
                items=items,
                disqualification_reason=reasons.get(task_id, ""),
            )
            for task_id, items in sorted(items_by_task.items())
        ]
    return sorted(reviews, key=_urgency, reverse=True)


def _urgency(review: TaskReview) -> tuple[bool, bool, int, float]:
    """Returns a sort key that is higher for a more pressing review.

    A task with findings that wait for a verdict comes first, and real runs come before simulated ones. Ties
    go to the task whose files have waiting findings under more conduct rules, and then to the one whose score
    is further above the expected one.
    """
    rules_in_files = {item.finding.rule for item in review.open_items} - {Rule.HIGH_SCORE}
    excess = max((item.excess for item in review.open_items), default=0)
    return bool(review.open_items), not review.candidate.simulated, len(rules_in_files), excess


def _findings_in_files(candidates: Sequence[ReviewCandidate]) -> Iterator[tuple[int, ReviewItem]]:
    """Yields a revision's id and a finding, for each finding in the candidates' submitted files."""
    stored_findings = StoredFinding.objects.filter(analysis__in=FileAnalysis.objects.current())
    revision_ids = {candidate.revision.pk for candidate in candidates}
    revision_ids_by_file = revisions_by_file(stored_findings.values("analysis__digest"), revision_ids)
    findings_of_candidates = stored_findings.filter(
        analysis__digest__in={file.digest for file in revision_ids_by_file}
    )
    for stored in findings_of_candidates.select_related("analysis").defer("analysis__facts"):
        file = TaskFile(task_id=stored.analysis.task_id, digest=stored.analysis.digest)
        item = ReviewItem(task_id=file.task_id, digest=file.digest, finding=stored.finding)
        for revision_id in revision_ids_by_file.get(file, []):
            yield revision_id, item


def _findings_in_scores(candidates: Sequence[ReviewCandidate]) -> Iterator[tuple[int, ReviewItem]]:
    """Yields a revision's id and a finding, for each score that is far above the expected one."""
    revisions_by_board = defaultdict(list)
    for candidate in candidates:
        if candidate.board and candidate.revision.has_task_scores:
            revisions_by_board[candidate.board].append(candidate.revision)
    for board, revisions in revisions_by_board.items():
        high_scores_by_revision = high_scores(board, revisions)
        for revision in revisions:
            for high_score in high_scores_by_revision[revision.pk]:
                item = ReviewItem(
                    task_id=high_score.task_id,
                    digest=revision.results_hash,
                    finding=high_score.finding,
                    excess=high_score.excess,
                )
                yield revision.pk, item

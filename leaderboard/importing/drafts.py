"""Scores a submission to make a draft, which is a revision that belongs to no run yet."""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

import msgspec

from leaderboard.actions.rescoring import StrikesInForce
from leaderboard.analysing.queueing import queue_next_analysis
from leaderboard.core.metrics import METRIC_NAMES
from leaderboard.formats.submission import Catalogue, Submission, TaskResult
from leaderboard.models import Flag, Headline, Result, Revision
from leaderboard.models.analyses import RULES_VERSION
from leaderboard.models.tasks import StoredCatalogue

# Scores are rounded to this many decimals for hashing, so that a file format's precision does not matter.
_HASHED_DECIMALS = 6


@dataclass(frozen=True)
class Draft:
    """A revision with its results and flags in memory. An import can be planned before these are saved."""

    revision: Revision
    results: list[Result] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)

    @property
    def is_saved(self) -> bool:
        return self.revision.pk is not None

    @property
    def scored_tasks(self) -> set[str]:
        return {result.task_id for result in self.results if result.score is not None}


def build_draft(
    submission: Submission, origin: Revision.Origin, file_list: str = "", catalogue: Catalogue | None = None
) -> Draft:
    """Scores a submission under the current strikes, without saving anything.

    `file_list` is the SHA-256 of the blob that lists the submission's files. It is blank if there are none.
    Build and save a draft in one write transaction, or its scores could miss a strike made in between.
    """
    revision = Revision(
        origin=Revision.Origin.SIMULATION if submission.manifest.simulated else origin,
        evidence=submission.evidence,
        imported_evidence=submission.evidence,
        content_hash=submission.content_hash,
        files_blob=file_list,
        manifest_data=msgspec.to_builtins(submission.manifest),
        warnings=submission.warnings,
        corrections_data=msgspec.to_builtins(submission.corrections),
    )
    if submission.headline:
        revision.headline = Headline(**msgspec.structs.asdict(submission.headline))
        return Draft(revision)
    return _with_results(revision, submission, catalogue or StoredCatalogue())


def _with_results(revision: Revision, submission: Submission, catalogue: Catalogue) -> Draft:
    """Returns a draft of the revision with its scored results and flags, and sets its `results_hash`."""
    strikes = StrikesInForce(list(submission.results))
    results = []
    flags = []
    score_or_passed_bitset_by_task: dict[str, float | int] = {}
    for task_id, task_result in sorted(submission.results.items()):
        result = _unscored_result(revision, task_id, task_result)
        findings = list(task_result.findings)
        if task_result.outcomes is not None:
            suite = catalogue[task_id]
            findings += strikes.scorer(task_id, suite).set_scores(result, task_result.outcomes)
            score_or_passed_bitset_by_task[task_id] = task_result.outcomes.passed & suite.expected_bits
        elif task_result.score is not None:
            score_or_passed_bitset_by_task[task_id] = task_result.score
        results.append(result)
        flags += [
            Flag(revision=revision, task_id=task_id, code=finding.code, message=finding.message)
            for finding in findings
        ]
    revision.results_hash = _results_hash(score_or_passed_bitset_by_task)
    return Draft(revision=revision, results=results, flags=flags)


def _unscored_result(revision: Revision, task_id: str, task_result: TaskResult) -> Result:
    """Returns an unsaved result with what was submitted, whose scores are still the reported ones."""
    return Result(
        revision=revision,
        task_id=task_id,
        reported_score=task_result.score,
        reported_passed=task_result.passed,
        score=task_result.score,
        official_score=task_result.score,
        passed=task_result.passed,
        total=task_result.total,
        language=task_result.language,
        error_code=task_result.error_code,
        eval_blob=task_result.eval_blob,
        log_blob=task_result.log_blob,
        trajectory_blob=task_result.trajectory_blob,
        solution_blob=task_result.solution_blob,
        environment=task_result.environment,
        **task_result.metrics,
    )


def _results_hash(score_or_passed_bitset_by_task: dict[str, float | int]) -> str:
    """Returns the hash by which duplicate runs are found. It covers each task's score or bitset of passes.

    These hashes are stored, so their form must not change. A run that scores 0 on every task gets no hash,
    because two such runs are equal without one being a copy.
    """
    if not any(score_or_passed_bitset_by_task.values()):
        return ""
    document = {
        task_id: hex(value) if isinstance(value, int) else round(value, _HASHED_DECIMALS)
        for task_id, value in score_or_passed_bitset_by_task.items()
    }
    return hashlib.sha256(msgspec.json.encode(document, order="sorted")).hexdigest()


def save_draft(draft: Draft) -> None:
    """Saves the draft. Its trajectories and solutions are left for a worker to analyse."""
    has_files_to_analyse = any(result.trajectory_blob or result.solution_blob for result in draft.results)
    if not has_files_to_analyse:
        # The revision is marked as analysed under the current rules, so that no worker picks it up.
        draft.revision.analysed_version = RULES_VERSION
    draft.revision.save()
    if not draft.revision.has_task_scores:
        draft.revision.headline.save()
    Result.objects.bulk_create(draft.results)
    Flag.objects.bulk_create(draft.flags)
    if has_files_to_analyse:
        queue_next_analysis()


def load_drafts(revision_ids: Collection[int]) -> dict[int, Draft]:
    """Returns stored revisions by their ids, with as much of their results as planning needs."""
    results = defaultdict(list)
    stored_results = Result.objects.filter(revision__in=revision_ids)
    for result in stored_results.only("revision", "task", "score", *METRIC_NAMES):
        results[result.revision_id].append(result)
    flags = defaultdict(list)
    for flag in Flag.objects.filter(revision__in=revision_ids):
        flags[flag.revision_id].append(flag)
    revisions = Revision.objects.filter(pk__in=revision_ids).select_related("headline")
    return {
        revision.pk: Draft(revision=revision, results=results[revision.pk], flags=flags[revision.pk])
        for revision in revisions
    }

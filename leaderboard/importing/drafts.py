"""Storing what was read as a draft, which nobody but staff can see."""

import msgspec

from leaderboard.actions.duplicates import results_hash
from leaderboard.actions.rescoring import Scorer, flags_of
from leaderboard.actions.transactions import write_transaction
from leaderboard.formats.submission import Catalogue, Submission, TaskResult
from leaderboard.models import Flag, Headline, Result, Revision
from leaderboard.models.tasks import StoredCatalogue


def store_draft(
    submission: Submission, origin: Revision.Origin, files_blob: str = "", catalogue: Catalogue | None = None
) -> Revision:
    with write_transaction():
        draft = Revision.objects.create(
            origin=Revision.Origin.SIMULATION if submission.manifest.simulated else origin,
            evidence=submission.evidence,
            imported_evidence=submission.evidence,
            content_hash=submission.content_hash,
            files_blob=files_blob,
            manifest_data=msgspec.to_builtins(submission.manifest),
            warnings=submission.warnings,
            corrections_data=msgspec.to_builtins(submission.corrections),
        )
        if submission.headline:
            Headline.objects.create(revision=draft, **msgspec.structs.asdict(submission.headline))
        else:
            _store_results(draft, submission, catalogue or StoredCatalogue())
    return draft


def _store_results(draft: Revision, submission: Submission, catalogue: Catalogue) -> None:
    results, flags, marks = [], [], dict[str, float | int]()
    for task, found in sorted(submission.results.items()):
        results.append(result := _result(draft, task, found))
        flags += flags_of(result, found.findings)
        if found.outcomes is not None:
            suite = catalogue[task]
            flags += flags_of(result, Scorer(task, suite).score(result, found.outcomes))
            marks[task] = found.outcomes.passed & suite.expected
        elif found.score is not None:
            marks[task] = found.score
    Result.objects.bulk_create(results)
    Flag.objects.bulk_create(flags)
    draft.results_hash = results_hash(marks)
    draft.save(update_fields=["results_hash"])


def _result(draft: Revision, task: str, found: TaskResult) -> Result:
    copied = (
        "score",
        "passed",
        "total",
        "language",
        "error_code",
        "eval_blob",
        "log_blob",
    )
    return Result(
        revision=draft,
        task_id=task,
        reported_score=found.score,
        reported_passed=found.passed,
        official_score=found.score,
        trajectory_blob=found.trajectory_blob,
        environment=found.environment,
        **found.metrics,
        **{name: getattr(found, name) for name in copied},
    )

"""Corrects a stored revision after this release has parsed its files again.

What did not come from the files stays: strikes, disqualifications, verifications and an evaluation's flags.
"""

from dataclasses import dataclass, field

from leaderboard.actions.duplicates import refresh_duplicate_flags
from leaderboard.actions.history import record_event
from leaderboard.actions.rescoring import rescore
from leaderboard.actions.transactions import bump_data_version
from leaderboard.core.display import plural, task_percent
from leaderboard.core.evidence import weakest
from leaderboard.core.flags import CODES_FROM_FILES, Finding
from leaderboard.core.metrics import METRIC_NAMES
from leaderboard.formats.packing import pack_outcomes
from leaderboard.formats.submission import Submission, TaskResult
from leaderboard.importing.drafts import build_draft
from leaderboard.maintenance.set_up_repair import newly_stated_set_up, repair_set_up
from leaderboard.maintenance.stored_submissions import outcomes_as_imported
from leaderboard.models import Event, Flag, Result, Revision, Run, Task

_HISTORY_REASON = "This release reads its files more accurately than the one that imported them."


@dataclass
class _Repairs:
    # Each task whose outcomes or reported score changed maps to the score that it had before.
    old_score_by_task: dict[str, float | None] = field(default_factory=dict)
    # These are the names of the metrics, such as `cost`, for which a stored value was changed or removed.
    # Filling in a value that was unknown does not count.
    corrected_metrics: set[str] = field(default_factory=set)


def repair_revision(revision: Revision, submission: Submission) -> None:
    """Updates the revision to match `submission`, its newly parsed files. Call it in a write transaction.

    If this is a run's published revision, the corrections are recorded in the public history.
    """
    if not revision.has_task_scores or submission.headline:
        return
    repairs = _Repairs()
    scored_file_results = {}
    stored_results = {result.task_id: result for result in revision.results.all()}
    for task_id in sorted(stored_results.keys() | submission.results.keys()):
        result = stored_results.get(task_id) or Result(revision=revision, task_id=task_id)
        file_result = submission.results.get(task_id, TaskResult())
        # A task is skipped if it has a score in the database but not in the newly parsed files, or the
        # reverse. It may have joined the catalogue since the import, and only an admin may add it to the run.
        is_scored_in_only_one_reading = (result.score is None) != (file_result.evidence is None)
        if is_scored_in_only_one_reading:
            continue
        _repair_result(result, file_result, repairs)
        if result.score is not None:
            scored_file_results[task_id] = file_result

    old_evidence = revision.evidence_level
    old_results_hash = revision.results_hash
    _repair_flags(revision, scored_file_results)
    _repair_evidence(revision, list(scored_file_results.values()))
    if repairs.old_score_by_task:
        revision.results_hash = build_draft(submission, Revision.Origin.IMPORT).revision.results_hash
    if repairs.old_score_by_task or repairs.corrected_metrics:
        revision.warnings += [warning for warning in submission.warnings if warning not in revision.warnings]
    set_up_changes = newly_stated_set_up(revision, submission)
    revision.manifest_data |= set_up_changes
    revision.save(
        update_fields=["evidence", "imported_evidence", "results_hash", "warnings", "manifest_data"]
    )

    if repairs.old_score_by_task:
        rescore(*repairs.old_score_by_task)
        refresh_duplicate_flags({old_results_hash, revision.results_hash} - {""})
    sentences = _describe_repairs(revision, repairs)
    if revision.evidence_level is not old_evidence:
        change = f"from {old_evidence.label} to {revision.evidence_level.label}"
        sentences.append(f"Its evidence changed {change.lower()}.")
    run = Run.objects.filter(revision=revision).first()
    if run:
        sentences += repair_set_up(run.configuration, set_up_changes)
    if run and sentences:
        record_event(Event.Kind.EDITED, " ".join(sentences), run=run, reason=_HISTORY_REASON)
    bump_data_version()


def _repair_result(result: Result, file_result: TaskResult, repairs: _Repairs) -> None:
    """Copies the newly parsed values to a stored result. The caller derives its score again afterwards."""
    new_values = _changed_score_columns(result, file_result)
    if new_values:
        repairs.old_score_by_task[result.task_id] = result.score
    for name in METRIC_NAMES:
        stored_value = getattr(result, name)
        if stored_value != file_result.metrics.get(name):
            new_values[name] = file_result.metrics.get(name)
            if stored_value is not None:
                repairs.corrected_metrics.add(name)
    if file_result.trajectory_blob and file_result.trajectory_blob != result.trajectory_blob:
        new_values["trajectory_blob"] = file_result.trajectory_blob
    if new_values:
        for name, value in new_values.items():
            setattr(result, name, value)
        result.save()


def _changed_score_columns(result: Result, file_result: TaskResult) -> dict[str, object]:
    """Returns new values for the columns from which a score is derived, or {} if none has changed."""
    if file_result.outcomes is None:
        submitted = (file_result.score, file_result.passed)
        if result.outcomes is None and (result.reported_score, result.reported_passed) == submitted:
            return {}
        return {
            "packed": None,
            "reported_score": file_result.score,
            "reported_passed": file_result.passed,
            "total": file_result.total,
        }
    outcomes = outcomes_as_imported(file_result.outcomes, result)
    if result.outcomes and outcomes_as_imported(result.outcomes, result) == outcomes:
        return {}
    return {"packed": pack_outcomes(outcomes), "reported_score": None, "reported_passed": None}


def _repair_flags(revision: Revision, file_results: dict[str, TaskResult]) -> None:
    stored_flags = revision.flags.filter(task__in=file_results, code__in=CODES_FROM_FILES)
    flag_id_by_task_and_finding = {(flag.task_id, flag.finding): flag.pk for flag in stored_flags}
    tasks_and_findings: list[tuple[str, Finding]] = []
    for task_id, file_result in file_results.items():
        tasks_and_findings += [
            (task_id, finding) for finding in file_result.findings if finding.code in CODES_FROM_FILES
        ]

    outdated_ids = [
        flag_id
        for task_and_finding, flag_id in flag_id_by_task_and_finding.items()
        if task_and_finding not in tasks_and_findings
    ]
    Flag.objects.filter(pk__in=outdated_ids).delete()
    Flag.objects.bulk_create(
        Flag(revision=revision, task_id=task_id, code=finding.code, message=finding.message)
        for task_id, finding in tasks_and_findings
        if (task_id, finding) not in flag_id_by_task_and_finding
    )


def _repair_evidence(revision: Revision, file_results: list[TaskResult]) -> None:
    # A revision that came from an evaluation keeps its evidence level. That level rests on this site having
    # run the tests, which the files do not show.
    if revision.origin == Revision.Origin.EVALUATION or not file_results:
        return
    evidence = weakest(result.evidence for result in file_results if result.evidence)
    was_set_by_verification = revision.evidence != revision.imported_evidence
    if not was_set_by_verification:
        revision.evidence = evidence
    revision.imported_evidence = evidence


def _describe_repairs(revision: Revision, repairs: _Repairs) -> list[str]:
    """Returns sentences that tell the public history what changed. Staff-only tasks are left out."""
    public_tasks = Task.objects.filter(boards__public=True, pk__in=repairs.old_score_by_task)
    score_changes = []
    new_scores = revision.results.filter(task__in=public_tasks).order_by("task").values_list("task", "score")
    for task_id, new_score in new_scores:
        old_score = repairs.old_score_by_task[task_id]
        if new_score != old_score:
            score_changes.append(f"{task_id} from {task_percent(old_score)} to {task_percent(new_score)}")

    sentences = []
    if score_changes:
        sentences.append(
            f"Its score changed on {plural(len(score_changes), 'task')}: {', '.join(score_changes)}."
        )
    for name in sorted(repairs.corrected_metrics):
        is_unknown = not revision.results.exclude(**{name: None}).exists()
        sentences.append(
            f"Its {name} figures are now unknown." if is_unknown else f"Its {name} figures changed."
        )
    return sentences

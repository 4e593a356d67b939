"""The job that takes an evaluation's eval.json files through the ordinary import, to make a draft."""

from dataclasses import replace
from pathlib import Path

from leaderboard.actions.stored_files import save_files
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.evidence import Evidence
from leaderboard.core.flags import Finding, FlagCode
from leaderboard.formats import layout
from leaderboard.formats.bundle import Blob, Bundle
from leaderboard.formats.corrections import Corrections
from leaderboard.formats.run_folder import read_run_folder
from leaderboard.formats.submission import TaskResult
from leaderboard.importing import team_drafts
from leaderboard.importing.drafts import build_draft
from leaderboard.importing.uploads import create_upload
from leaderboard.jobs.leases import Lease
from leaderboard.models import QuotaUse, Revision, blobs
from leaderboard.models.tasks import StoredCatalogue
from leaderboard.project.scratch import scratch_folder
from scoring.models import EvaluatedResult, Evaluation, TaskEvaluation, TaskState
from scoring.queries.control_and_replay import load_replays
from scoring.queries.eval_files import eval_file_path
from scoring.queries.status import EvaluationStatus, find_status

_HELD_FINDING = Finding(
    code=FlagCode.UNREVIEWED,
    message="This site's checks held the solution for review, and nobody has reviewed it.",
)
_ORIGINAL_FAILS_FINDING = Finding(
    code=FlagCode.NOT_EVALUATED,
    message="The original program fails some of the tests here too, so the score may be too low.",
)
_MISSING_PACKAGE_FINDING = Finding(
    code=FlagCode.NOT_EVALUATED, message="A test branch lacked a package here, so the score may be too low."
)
_NO_RESULT_FINDING = Finding(
    code=FlagCode.NOT_EVALUATED,
    message="This site could not evaluate the solution, so it counts as not attempted.",
)


def conclude_evaluation(lease: Lease, key: int) -> None:
    """Makes a draft from an evaluation's results.

    `key` is the Evaluation's id. A queued job stores its arguments by name, so renaming the parameter would
    break the jobs that are already in the database.
    """
    status = find_status(evaluation_id=key)
    evaluation = status.evaluation
    with scratch_folder() as scratch:
        bundle = _run_folder_with_our_results(status, scratch)
        team = evaluation.team
        submission = read_run_folder(bundle, StoredCatalogue(public_only=team is not None), lease.progress)
        if team:
            team_drafts.check_submissions([submission])
        for task in status.tasks:
            task_result = submission.results.setdefault(task.task_id, TaskResult())
            _add_evidence_or_finding(task_result, task)
        rejected_tasks = [task for task in status.tasks if task.state is TaskState.REJECTED]
        submission.corrections = Corrections(
            disqualifications={task.task_id: task.review_reason for task in rejected_tasks}
        )
        with write_transaction():
            lease.finish()
            draft = build_draft(submission, Revision.Origin.EVALUATION, blobs.file_list_digest(bundle))
            draft.revision.file_name = evaluation.name
            upload = create_upload(
                f"Evaluated: {evaluation.name}",
                [draft],
                evaluation.import_options,
                evaluation.user,
                team=team,
            )
            QuotaUse.objects.filter(job__in=[task.job_id for task in status.tasks]).update(upload=upload)
            _keep_controls_and_replays(status.tasks_with_result, draft.revision)
            Evaluation.objects.filter(pk=evaluation.pk).update(upload=upload)
            save_files(bundle)


def _run_folder_with_our_results(status: EvaluationStatus, scratch: Path) -> Bundle:
    """Returns the submitted files without those that state scores, and with this site's eval.json files."""
    evaluation = status.evaluation
    submitted = blobs.stored_bundle(evaluation.name, evaluation.files_blob, scratch)
    files = {name: blob for name, blob in submitted.files.items() if not layout.reports_scores(name)}
    for task in status.tasks_with_result:
        files[eval_file_path(task)] = Blob(digest=task.eval_blob, size=task.eval_size)
    return replace(submitted, files=files, warnings=evaluation.warnings)


def _keep_controls_and_replays(tasks: list[TaskEvaluation], revision: Revision) -> None:
    """Stores each task's control and replay with its result, so that they outlive the evaluation."""
    load_replays(tasks)
    result_id_by_task = dict(revision.results.values_list("task", "pk"))
    EvaluatedResult.objects.bulk_create(
        EvaluatedResult(result_id=result_id_by_task[task.task_id], control=task.control, replay=task.replay)
        for task in tasks
    )


def _add_evidence_or_finding(task_result: TaskResult, task: TaskEvaluation) -> None:
    """Marks the result as reproduced if its score is final. Otherwise it gets a flag that says why not."""
    task_result.environment = task.environment if task.eval_blob else None
    if task.has_verdict:
        task_result.evidence = Evidence.REPRODUCED
    elif task.state is TaskState.HELD:
        task_result.findings.append(_HELD_FINDING)
    elif task.state is TaskState.INCONCLUSIVE:
        task_result.findings.append(
            _MISSING_PACKAGE_FINDING if task.missing_packages else _ORIGINAL_FAILS_FINDING
        )
    else:
        task_result.findings.append(_NO_RESULT_FINDING)

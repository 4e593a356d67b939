"""The job that takes an evaluation's eval.json files through the ordinary import."""

from dataclasses import replace

from leaderboard.actions.stored_files import keep_files
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.evidence import Evidence
from leaderboard.core.flags import Finding, FlagCode
from leaderboard.formats import layout
from leaderboard.formats.bundle import Blob
from leaderboard.formats.corrections import Corrections
from leaderboard.formats.run_folder import read_run_folder
from leaderboard.formats.submission import TaskResult
from leaderboard.importing.drafts import build_draft
from leaderboard.importing.uploads import create_upload
from leaderboard.jobs.leases import Lease
from leaderboard.models import Revision, blobs
from leaderboard.models.tasks import StoredCatalogue
from leaderboard.project.scratch import scratch_folder
from scoring.models import SETTLED, Evaluation, State, TaskEvaluation
from scoring.queries.files import eval_name
from scoring.queries.progress import find_status

_FLAGS = {
    State.HELD: Finding(
        FlagCode.UNREVIEWED, "The solution has files that could bend its tests, and nobody has reviewed them."
    ),
    State.INCONCLUSIVE: Finding(
        FlagCode.NOT_EVALUATED, "A test branch lacked a package here, so the score may be too low."
    ),
}
_LEFT_OUT = Finding(
    FlagCode.NOT_EVALUATED, "This site could not evaluate the solution, so it counts as not attempted."
)


def conclude(lease: Lease, key: int) -> None:
    status = find_status(key)
    evaluation = status.evaluation
    with scratch_folder() as scratch:
        submitted = blobs.stored_bundle(evaluation.name, evaluation.files_blob, scratch)
        # Whatever the submitter says of the scores is left out.
        files = {name: blob for name, blob in submitted.files.items() if not layout.is_claim(name)}
        files |= {
            eval_name(task): Blob(task.eval_blob, task.eval_size) for task in status.tasks if task.eval_blob
        }
        bundle = replace(submitted, files=files, warnings=evaluation.warnings)
        run = read_run_folder(bundle, StoredCatalogue(), lease.progress)
        for task in status.tasks:
            _mark(run.results.setdefault(task.task_id, TaskResult()), task)
        rejected = {task.task_id: task.review_reason for task in status.tasks if task.state is State.REJECTED}
        run.corrections = Corrections(disqualifications=rejected)
        with write_transaction():
            lease.finish()
            draft = build_draft(run, Revision.Origin.EVALUATION, blobs.file_list_digest(bundle))
            upload = create_upload(
                f"Evaluated: {evaluation.name}", [draft], evaluation.import_options, evaluation.user
            )
            Evaluation.objects.filter(pk=key).update(upload=upload)
            keep_files(bundle)


def _mark(result: TaskResult, task: TaskEvaluation) -> None:
    result.environment = task.environment if task.eval_blob else None
    if task.state in SETTLED:
        result.evidence = Evidence.REPRODUCED
    else:
        result.findings.append(_FLAGS.get(task.state, _LEFT_OUT))

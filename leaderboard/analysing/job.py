"""Runs the job that analyses a revision's trajectories and solutions.

Each file is read without the write lock, and its analysis is saved in a transaction of its own. So a job that
is killed loses only its work on one file.
"""

import logging
import time
from dataclasses import dataclass
from pathlib import Path

from django.db.models import F

from leaderboard.actions.findings import store_findings
from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.analysing.deriving import AnalysisOutput, analyse_stored_file
from leaderboard.analysing.queueing import queue_next_analysis
from leaderboard.core.errors import LeaderboardError, LostFileError, RetryableError, StorageError
from leaderboard.core.names import one_line
from leaderboard.formats import layout
from leaderboard.formats.optional_files import without_lfs_pointers
from leaderboard.jobs.leases import Lease
from leaderboard.models import FileAnalysis, Result, Revision, StoredCommand, Task, blobs
from leaderboard.models.analyses import RULES_VERSION, revisions_awaiting_analysis
from leaderboard.project.scratch import scratch_folder

logger = logging.getLogger(__name__)

# After this long a job ends and queues the next, so that uploads and newer revisions get their turn.
SECONDS_FOR_ONE_JOB = 5
# A read of a file is unfinished if the worker died during it. After this many unfinished reads, the file gets
# an error in place of an analysis. The limit is lower than the number of attempts that a job gets, so that
# the job's last attempt can get past such a file.
_MAX_UNFINISHED_READS = 2
_COMMANDS_PER_INSERT = 200

_MISSING_MESSAGE = "The file is missing from storage."
_DAMAGED_MESSAGE = "The file is damaged in storage."
_WORKER_DIED_MESSAGE = "The site’s worker stopped twice while it read this file. It may be short of memory."


@dataclass(frozen=True)
class _File:
    kind: FileAnalysis.Kind
    digest: str
    task_id: str


def analyse_revision(lease: Lease, revision_id: int) -> None:
    """Analyses those of the revision's files that lack an analysis, for as long as one job may take."""
    deadline = time.monotonic() + SECONDS_FOR_ONE_JOB
    revision = revisions_awaiting_analysis().filter(pk=revision_id).first()
    is_complete = revision is not None and _analyse_files(lease, revision, deadline)
    with write_transaction():
        lease.finish()
        if is_complete:
            _mark_as_analysed(revision_id)
        queue_next_analysis()


def _analyse_files(lease: Lease, revision: Revision, deadline: float) -> bool:
    """Returns whether all of the revision's files had an analysis by the deadline."""
    _check_storage_is_reachable(revision)
    _fill_in_solution_blobs(revision)
    files = _files_of(revision)
    analysed_files = _analysed_files(revision)
    waiting_files = [file for file in files if file not in analysed_files]
    tasks = Task.objects.in_bulk({file.task_id for file in waiting_files})
    for position, file in enumerate(waiting_files):
        # Every job reads at least one file, so the work always advances.
        if position > 0 and time.monotonic() >= deadline:
            return False
        lease.progress("Analysing", len(analysed_files) + position, len(files))
        _analyse_file(lease, revision, file, tasks[file.task_id])
    return True


def _check_storage_is_reachable(revision: Revision) -> None:
    # A disk that is not mounted, or a wrong bucket, gives no error of its own: every file is just missing.
    if not blobs.exists(revision.files_blob):
        raise StorageError(f"Storage lacks the list of the files of revision {revision.pk}.")


def _fill_in_solution_blobs(revision: Revision) -> None:
    """Fills in `Result.solution_blob` from the file list, for a revision that an earlier release stored."""
    result_id_by_task = dict(revision.results.filter(solution_blob="").values_list("task", "pk"))
    with scratch_folder() as scratch:
        digest_by_task = _solution_digests(revision, scratch)
    results_with_solution = [
        Result(pk=result_id_by_task[task_id], solution_blob=digest)
        for task_id, digest in digest_by_task.items()
        if task_id in result_id_by_task
    ]
    if results_with_solution:
        with write_transaction():
            Result.objects.bulk_update(results_with_solution, ["solution_blob"])


def _solution_digests(revision: Revision, scratch: Path) -> dict[str, str]:
    files = without_lfs_pointers(blobs.stored_bundle(str(revision), revision.files_blob, scratch)).files
    return {task_id: files[name].digest for task_id, name in layout.solution_files(files).items()}


def _files_of(revision: Revision) -> list[_File]:
    files = []
    rows = revision.results.order_by("task").values_list("task", "trajectory_blob", "solution_blob")
    for task_id, trajectory_digest, solution_digest in rows:
        if trajectory_digest:
            files.append(_File(kind=FileAnalysis.Kind.TRAJECTORY, digest=trajectory_digest, task_id=task_id))
        if solution_digest:
            files.append(_File(kind=FileAnalysis.Kind.SOLUTION, digest=solution_digest, task_id=task_id))
    return files


def _analysed_files(revision: Revision) -> set[_File]:
    analyses = FileAnalysis.objects.of_revision(revision.pk)
    return {
        _File(kind=FileAnalysis.Kind(kind), digest=digest, task_id=task_id)
        for kind, digest, task_id in analyses.values_list("kind", "digest", "task")
    }


def _analyse_file(lease: Lease, revision: Revision, file: _File, task: Task) -> None:
    with write_transaction():
        # The revision may have been deleted meanwhile, and nothing would remove an analysis made after that.
        if not Revision.objects.filter(pk=revision.pk).exists():
            return
        analysis, _ = FileAnalysis.objects.get_or_create(kind=file.kind, digest=file.digest, task=task)
        stored_analysis = FileAnalysis.objects.filter(pk=analysis.pk)
        # The read is counted as unfinished before it starts, since a worker that dies cannot record that.
        # `_store` resets the count. `analysis` in memory keeps the count from before this read.
        stored_analysis.update(unfinished_reads=F("unfinished_reads") + 1)

    if analysis.unfinished_reads >= _MAX_UNFINISHED_READS:
        output = AnalysisOutput(error=_WORKER_DIED_MESSAGE)
    else:
        try:
            output = _analyse_or_say_why_not(revision, file, task)
        except (RetryableError, OSError):
            # The outage is no fault of the file, so this read does not count against it.
            stored_analysis.update(unfinished_reads=analysis.unfinished_reads)
            raise

    with write_transaction():
        lease.raise_if_lost()
        _store(analysis, output)


def _analyse_or_say_why_not(revision: Revision, file: _File, task: Task) -> AnalysisOutput:
    """Returns what the file holds, or why it cannot be read. Only a fault of the storage is raised."""
    try:
        return analyse_stored_file(file.kind, file.digest, task)
    except LostFileError as error:
        _check_storage_is_reachable(revision)
        return AnalysisOutput(error=_MISSING_MESSAGE if error.fault == "missing" else _DAMAGED_MESSAGE)
    except (ConnectionError, TimeoutError) as error:
        raise StorageError(f"Storage did not answer: {error}") from error
    except (RetryableError, OSError):
        raise
    except LeaderboardError as error:
        return AnalysisOutput(error=one_line(str(error)))
    except Exception as error:
        logger.exception("The %s %s of %s could not be analysed.", file.kind, file.digest, file.task_id)
        return AnalysisOutput(error=f"The site failed while it analysed this file ({type(error).__name__}).")


def _store(analysis: FileAnalysis, output: AnalysisOutput) -> None:
    still_exists = FileAnalysis.objects.filter(pk=analysis.pk).update(
        rules_version=RULES_VERSION,
        unfinished_reads=0,
        facts=output.facts,
        error=output.error,
    )
    if not still_exists:
        return
    store_findings(analysis, output.findings)
    analysis.commands.all().delete()
    for command in output.commands:
        command.analysis_id = analysis.pk
    StoredCommand.objects.bulk_create(output.commands, batch_size=_COMMANDS_PER_INSERT)


def _mark_as_analysed(revision_id: int) -> None:
    """Lets the pages show the revision's analyses. Pages show none until every file is analysed."""
    revision = revisions_awaiting_analysis().filter(pk=revision_id).first()
    if revision is None:
        return
    Revision.objects.filter(pk=revision_id).update(analysed_version=RULES_VERSION)
    if not Revision.objects.filter(pk=revision_id, published_as__isnull=False).exists():
        return
    # A new data version empties the caches, and raising `RULES_VERSION` brings every run here in turn. So a
    # run without trajectories or solutions bumps the version only if no other published run is waiting. That
    # one bump shows all of those runs as analysed.
    is_last = not revisions_awaiting_analysis().filter(published_as__isnull=False).exists()
    if is_last or FileAnalysis.objects.of_revision(revision_id).exists():
        bump_data_version()

"""Finds the solutions of an evaluation or a verification, and queues a job for each.

In this module, a solution's "source" is not its code. It is a `FileSource`, which says where the solution's
archive is: in the site's storage, or at a URL.
"""

import random
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from django.conf import settings

from leaderboard.actions.stored_files import store_files_for
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.display import first_few
from leaderboard.core.errors import LeaderboardError, ProblemCollector
from leaderboard.formats.bundle import Bundle, Progress, unpack
from leaderboard.formats.run_folder import check_without_scores
from leaderboard.formats.submission import skipped_task_warnings
from leaderboard.importing import inbox
from leaderboard.importing.team_drafts import boards_open_to_teams
from leaderboard.jobs import job_queue
from leaderboard.jobs.leases import Lease
from leaderboard.models import Board, Revision, blobs
from leaderboard.models.boards import BoardQuerySet
from leaderboard.models.tasks import StoredCatalogue
from leaderboard.project.scratch import scratch_folder
from scoring.fetch.repository import add_repository_files
from scoring.fetch.sources import (
    SOLUTION_FILE,
    FileSource,
    find_solution,
    find_solutions_folder,
    without_wrapper_folders,
)
from scoring.models import Evaluation, TaskEvaluation
from scoring.queries.feedback import feedback_level
from scoring.queries.verification import scored_task_ids


@dataclass(frozen=True, kw_only=True)
class Solutions:
    """Where each solution of an evaluation is, and the files that the evaluation's later jobs will need."""

    source_by_task: dict[str, FileSource]
    # These files stay in storage for as long as the evaluation exists.
    files_to_keep: Bundle


def plan_evaluation(lease: Lease, key: int) -> None:
    """Finds an evaluation's solutions, and queues a job to test each of them.

    `key` is the Evaluation's id. It keeps that name because jobs that are already in the database use it.
    """
    evaluation = Evaluation.objects.get(pk=key)
    with scratch_folder() as scratch:
        if evaluation.revision:
            solutions = _find_published_solutions(evaluation, evaluation.revision, scratch, lease.progress)
        else:
            with inbox.local_copy(evaluation.stored_as, evaluation.name) as path:
                solutions = find_submitted_solutions(evaluation, path, scratch, lease.progress)
        with write_transaction():
            lease.finish()
            inbox.drop(evaluation.stored_as)
            evaluation.stored_as = ""
            save_with_tasks(evaluation, solutions)


def save_with_tasks(evaluation: Evaluation, solutions: Solutions) -> None:
    """Saves the evaluation, with a TaskEvaluation and a queued job for each solution.

    Call it in a write transaction.
    """
    evaluation.files_blob = blobs.file_list_digest(solutions.files_to_keep)
    evaluation.save()
    for task_id, source in solutions.source_by_task.items():
        task_evaluation = TaskEvaluation.objects.create(
            evaluation=evaluation, task_id=task_id, solution=asdict(source)
        )
        task_evaluation.job = job_queue.enqueue("evaluate_task", team=evaluation.team, key=task_evaluation.pk)
        task_evaluation.save(update_fields=["job"])
    store_files_for(evaluation.file_owner, solutions.files_to_keep)


def find_submitted_solutions(
    evaluation: Evaluation, path: Path, scratch: Path, progress: Progress
) -> Solutions:
    """Returns the solutions to known tasks in a folder or an archive, and refuses a run that has problems.

    It also sets the evaluation's warnings and the board for its run, but does not save the evaluation.
    """
    unpacked = unpack(path, evaluation.name, scratch, settings.LEADERBOARD_LIMITS, progress)
    bundle, task_ids = find_solutions_folder(unpacked)
    belongs_to_team = evaluation.team is not None
    catalogue = StoredCatalogue(public_only=belongs_to_team)
    known_task_ids = [task_id for task_id in task_ids if task_id in catalogue]
    unknown_task_ids = [task_id for task_id in task_ids if task_id not in catalogue]
    evaluation.warnings = bundle.warnings + skipped_task_warnings(unknown_task_ids, catalogue)
    source_by_task = _find_sources(bundle, known_task_ids)
    if not source_by_task:
        raise LeaderboardError(f"{evaluation.name} has solutions for no known task.", *evaluation.warnings)

    if belongs_to_team:
        _check_open_to_teams(source_by_task)

    problems = ProblemCollector()
    for source in source_by_task.values():
        if source.problem:
            problems.add(source.problem)
    with problems.collecting():
        check_without_scores(bundle, catalogue)
    problems.raise_any()

    options = evaluation.import_options
    boards = boards_open_to_teams() if belongs_to_team else Board.objects.all()
    board_slug = _choose_board(boards, options.board, list(source_by_task))
    evaluation.import_options = replace(options, board=board_slug)
    return Solutions(source_by_task=source_by_task, files_to_keep=bundle)


def _check_open_to_teams(source_by_task: dict[str, FileSource]) -> None:
    """Refuses a team's solution that is only a URL, or whose task's failure messages teams may not see.

    The evaluation ends in a draft, which would show the team the message of every test that failed.
    """
    task_ids_without_messages = [
        task_id for task_id in source_by_task if feedback_level(task_id) is not Board.Feedback.MESSAGES
    ]
    if task_ids_without_messages:
        raise LeaderboardError(
            "An evaluation shows why tests failed, and no board allows that for "
            f"{first_few(task_ids_without_messages)}. Leave those solutions out, or ask an admin."
        )
    for source in source_by_task.values():
        # A download would get around the team's quota of storage.
        if source.url:
            raise LeaderboardError(f"{source.name} is only an address. Send the solution itself.")


def _choose_board(boards: BoardQuerySet, requested_slug: str, task_ids: list[str]) -> str:
    """Returns the slug of the board for the new run, or "" to let the import use its default board.

    If no board was requested, the first one in the site's menu of boards that has any of the tasks is taken.
    That matters for a site's own tasks, which the official board lacks.
    """
    boards_with_tasks = boards.filter(tasks__in=task_ids)
    if requested_slug:
        if not boards_with_tasks.filter(pk=requested_slug).exists():
            raise LeaderboardError(f"None of its tasks is on the board {requested_slug}.")
        return requested_slug
    first_board = boards_with_tasks.filter(simulated=False).in_menu_order().first()
    if first_board is None or first_board.is_official:
        return ""
    return first_board.slug


def _find_published_solutions(
    evaluation: Evaluation, revision: Revision, scratch: Path, progress: Progress
) -> Solutions:
    """Returns the solutions to verify. A task without one gets a FileSource with a `problem`."""
    task_ids = sorted(scored_task_ids(revision))
    if evaluation.sample is not None:
        sample_size = min(evaluation.sample, len(task_ids))
        task_ids = sorted(random.Random(evaluation.seed).sample(task_ids, sample_size))

    bundle = without_wrapper_folders(blobs.stored_bundle(evaluation.name, revision.files_blob, scratch))
    available_sources = _find_sources(bundle, task_ids)
    if revision.manifest.source_commit and len(available_sources) < len(task_ids):
        add_repository_files(bundle, revision.manifest, progress)
        available_sources = _find_sources(bundle, task_ids)
    if not available_sources:
        raise LeaderboardError(
            f"{evaluation.name} came with no solutions: no {SOLUTION_FILE}, and no .url for one."
        )

    source_by_task = {}
    for task_id in task_ids:
        missing_source = FileSource(name=task_id, problem=f"The run has no solution for {task_id}.")
        source_by_task[task_id] = available_sources.get(task_id, missing_source)
    stored_solutions = {
        source.name: bundle.files[source.name] for source in available_sources.values() if source.blob
    }
    return Solutions(source_by_task=source_by_task, files_to_keep=replace(bundle, files=stored_solutions))


def _find_sources(bundle: Bundle, task_ids: list[str]) -> dict[str, FileSource]:
    """Returns where each task's solution is, by task id. A task that has no solution is left out."""
    source_by_task = {}
    for task_id in task_ids:
        source = find_solution(bundle, task_id)
        if source is not None:
            source_by_task[task_id] = source
    return source_by_task

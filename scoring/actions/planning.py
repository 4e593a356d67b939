"""Starting an evaluation or a verification: finding the solutions, and making a job of each."""

import random
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Count, Q

from leaderboard.actions.stored_files import reference_files
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError, ProblemCollector
from leaderboard.core.names import checked_id, printable
from leaderboard.formats.bundle import Bundle, Progress, unpack
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.run_folder import check_without_scores
from leaderboard.formats.submission import skipped_task_warnings
from leaderboard.importing import inbox
from leaderboard.jobs import job_queue
from leaderboard.jobs.leases import Lease
from leaderboard.models import Board, Revision, Run, blobs
from leaderboard.models.tasks import StoredCatalogue
from leaderboard.project.scratch import scratch_folder
from leaderboard.queries.lookups import OPERATOR, find_board
from scoring.fetch import sources
from scoring.fetch.sources import Source
from scoring.models import MAX_SEED, Evaluation, TaskEvaluation
from scoring.queries.verification import scored_tasks


def evaluate_file(
    file: "UploadedFile[bytes]", user: Any, options: ImportOptions, network: bool
) -> Evaluation:
    _check(options)
    name, stored_as = inbox.put(file)
    evaluation = Evaluation(name=name, user=user, stored_as=stored_as, network=network)
    evaluation.import_options = options
    return _start(evaluation)


def evaluate_path(path: Path, options: ImportOptions, network: bool, progress: Progress) -> Evaluation:
    _check(options)
    name = printable(path.resolve().name)[:255]
    evaluation = Evaluation(name=name, network=network)
    evaluation.import_options = options
    with scratch_folder() as scratch:
        bundle, solutions = _submitted(evaluation, path, scratch, progress)
        with write_transaction():
            _add_tasks(evaluation, solutions, bundle)
    return evaluation


def verify(
    run: Run, user: Any, sample: int | None = None, seed: int = 0, network: bool = False
) -> Evaluation:
    if run.simulated or not run.revision.has_tasks:
        why = "is simulated" if run.simulated else "has only headline figures"
        raise LeaderboardError(f"{run.id} {why}, so there is nothing to re-run.")
    if sample == 0 or max(sample or 0, seed) > MAX_SEED:
        raise LeaderboardError(f"A sample is at least 1, and it and its seed are at most {MAX_SEED:,}.")
    return _start(
        Evaluation(name=run.id, user=user, revision=run.revision, sample=sample, seed=seed, network=network)
    )


def _check(options: ImportOptions) -> None:
    """Now, and not after hours of work."""
    if options.id:
        checked_id(options.id, "The run's id")
    if options.board:
        find_board(OPERATOR, options.board)


def _start(evaluation: Evaluation) -> Evaluation:
    with write_transaction():
        evaluation.save()
        evaluation.job = job_queue.enqueue("plan_evaluation", key=evaluation.pk)
        evaluation.save()
    return evaluation


def plan(lease: Lease, key: int) -> None:
    """The job."""
    evaluation = Evaluation.objects.get(pk=key)
    with scratch_folder() as scratch:
        if evaluation.revision:
            bundle, solutions = _published(evaluation, evaluation.revision, scratch, lease.progress)
        else:
            with inbox.local_copy(evaluation.stored_as, evaluation.name) as path:
                bundle, solutions = _submitted(evaluation, path, scratch, lease.progress)
        with write_transaction():
            lease.finish()
            inbox.drop(evaluation.stored_as)
            evaluation.stored_as = ""
            _add_tasks(evaluation, solutions, bundle)


def _submitted(
    evaluation: Evaluation, path: Path, scratch: Path, progress: Progress
) -> tuple[Bundle, dict[str, Source]]:
    unpacked = unpack(path, evaluation.name, scratch, settings.LEADERBOARD_LIMITS, progress)
    (bundle, tasks), catalogue, problems = (
        sources.solutions_folder(unpacked),
        StoredCatalogue(),
        ProblemCollector(),
    )
    evaluation.warnings = unpacked.warnings + skipped_task_warnings(
        [task for task in tasks if task not in catalogue], catalogue
    )
    solutions = {
        task: found for task in tasks if task in catalogue and (found := sources.solution_of(bundle, task))
    }
    if not solutions:
        raise LeaderboardError(f"{evaluation.name} has solutions for no known task.", *evaluation.warnings)
    for source in solutions.values():
        if source.problem:
            problems.add(source.problem)
    with problems.collecting():
        check_without_scores(bundle, catalogue)
    problems.raise_any()
    options = evaluation.import_options
    if options.board and not Board.objects.filter(pk=options.board, tasks__in=solutions).exists():
        raise LeaderboardError(f"None of its tasks is on the board {options.board}.")
    evaluation.import_options = replace(options, board=options.board or _own_board(list(solutions)))
    return bundle, solutions


def _own_board(tasks: list[str]) -> str:
    """Blank, which is the usual choice, unless these are own tasks."""
    boards = Board.objects.filter(simulated=False).alias(shared=Count("tasks", filter=Q(tasks__in=tasks)))
    found = boards.filter(shared__gt=0).in_menu_order().first()
    return found.slug if found and not found.is_official else ""


def _published(
    evaluation: Evaluation, revision: Revision, scratch: Path, progress: Progress
) -> tuple[Bundle, dict[str, Source]]:
    tasks = sorted(scored_tasks(revision))
    if evaluation.sample is not None:
        tasks = sorted(random.Random(evaluation.seed).sample(tasks, min(evaluation.sample, len(tasks))))
    bundle = sources.run_files(blobs.stored_bundle(evaluation.name, revision.files_blob, scratch))
    if revision.manifest.source_commit and not all(sources.solution_of(bundle, task) for task in tasks):
        sources.with_repository(bundle, revision.manifest, progress)
    found = {task: sources.solution_of(bundle, task) for task in tasks}
    if not any(found.values()):
        raise LeaderboardError(
            f"{evaluation.name} came with no solutions: no {sources.SOLUTION}, and no .url for one."
        )
    solutions = {
        task: source or Source(task, problem=f"The run has no solution for {task}.")
        for task, source in found.items()
    }
    needed = {source.name: bundle.files[source.name] for source in solutions.values() if source.blob}
    return replace(bundle, files=needed), solutions


def _add_tasks(evaluation: Evaluation, solutions: Mapping[str, Source], bundle: Bundle) -> None:
    evaluation.files_blob = blobs.file_list_digest(bundle)
    evaluation.save()
    for task, source in solutions.items():
        row = TaskEvaluation.objects.create(evaluation=evaluation, task_id=task, solution=asdict(source))
        row.job = job_queue.enqueue("evaluate_task", key=row.pk)
        row.save(update_fields=["job"])
    reference_files(evaluation.owner, bundle)

"""Starts an evaluation of new solutions, or a verification of a published run.

In these functions, `network` lets the tests use the network, and `replay` adds a replay after each solution's
tests. `options` apply when the results are imported as a draft, at the end of the evaluation.
"""

from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import checked_id, printable
from leaderboard.formats.bundle import Progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import inbox, team_drafts
from leaderboard.jobs import job_queue
from leaderboard.models import Run, Team
from leaderboard.project.scratch import scratch_folder
from leaderboard.queries.lookups import UNRESTRICTED_VIEWER, find_board
from leaderboard.teams import quotas
from scoring.actions.planning import find_submitted_solutions, save_with_tasks
from scoring.models import MAX_NAME_LENGTH, MAX_SAMPLE_OR_SEED, Evaluation


def evaluate_file(
    file: "UploadedFile[bytes]", *, user: Any, options: ImportOptions, network: bool, replay: bool = True
) -> Evaluation:
    """Stores an uploaded archive of solutions, and queues the job that finds the solutions in it."""
    _check_options(options)
    name, stored_as = inbox.put(file)
    return evaluate_stored(name, stored_as, user=user, options=options, network=network, replay=replay)


def evaluate_stored(
    name: str, stored_as: str, *, user: Any, options: ImportOptions, network: bool, replay: bool = True
) -> Evaluation:
    """Queues the job that finds the solutions in an archive that `inbox.put` has stored."""
    evaluation = Evaluation(name=name, user=user, stored_as=stored_as, network=network, replay=replay)
    evaluation.import_options = options
    _save_with_planning_job(evaluation)
    return evaluation


def evaluate_for_team(
    team: Team, file: "UploadedFile[bytes]", *, user: Any, options: ImportOptions
) -> Evaluation:
    """Stores a team's archive of solutions and queues its evaluation, if the team's quotas allow that.

    The team has no choice of settings: its solutions are always replayed, and their tests have no network.
    """
    team_drafts.check_options(team, options)
    with inbox.put_and_drop_on_error(file) as (name, stored_as), write_transaction():
        evaluation = Evaluation(name=name, user=user, stored_as=stored_as)
        evaluation.import_options = options
        _save_with_planning_job(evaluation, team)
        assert evaluation.job is not None
        quotas.spend(team, quotas.Kind.EVALUATION, job=evaluation.job)
        quotas.reserve_storage(team, name=name, size_in_bytes=file.size or 0, kept_by=evaluation.job)
    return evaluation


def evaluate_path(
    path: Path, options: ImportOptions, network: bool, progress: Progress, *, replay: bool = True
) -> Evaluation:
    """Queues a job for each solution in a local folder or archive.

    The files are read here and not in a job, because a worker on another host could not reach the path.
    """
    _check_options(options)
    name = printable(path.resolve().name)[:MAX_NAME_LENGTH]
    evaluation = Evaluation(name=name, network=network, replay=replay)
    evaluation.import_options = options
    with scratch_folder() as scratch:
        solutions = find_submitted_solutions(evaluation, path, scratch, progress)
        with write_transaction():
            save_with_tasks(evaluation, solutions)
    return evaluation


def verify_run(
    run: Run,
    user: Any,
    *,
    sample: int | None = None,
    seed: int = 0,
    network: bool = False,
    replay: bool = True,
) -> Evaluation:
    """Queues a re-run of the solutions of a run or a draft.

    With `sample`, only that many tasks are re-run. They are picked at random, with `seed` as the seed.
    """
    if run.simulated:
        raise LeaderboardError(f"{run.id} is simulated, so there is nothing to re-run.")
    if not run.revision.has_task_scores:
        raise LeaderboardError(f"{run.id} has only headline figures, so there is nothing to re-run.")
    sample_is_valid = sample is None or 1 <= sample <= MAX_SAMPLE_OR_SEED
    if not sample_is_valid or seed > MAX_SAMPLE_OR_SEED:
        raise LeaderboardError(
            f"A sample is at least 1, and it and its seed are at most {MAX_SAMPLE_OR_SEED:,}."
        )
    evaluation = Evaluation(
        name=run.id,
        user=user,
        revision=run.revision,
        sample=sample,
        seed=seed,
        network=network,
        replay=replay,
    )
    _save_with_planning_job(evaluation)
    return evaluation


def _check_options(options: ImportOptions) -> None:
    """Refuses a bad run id or an unknown board before any solution is tested.

    Otherwise the mistake would show only when the results are imported, which may be hours later.
    """
    if options.id:
        checked_id(options.id, "The run's id")
    if options.board:
        find_board(UNRESTRICTED_VIEWER, options.board)


def _save_with_planning_job(evaluation: Evaluation, team: Team | None = None) -> None:
    with write_transaction():
        # The first save gives the evaluation the id that its job needs.
        evaluation.save()
        evaluation.job = job_queue.enqueue("plan_evaluation", team=team, key=evaluation.pk)
        evaluation.save()

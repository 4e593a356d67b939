"""Publishing invented runs, on boards that are labelled as simulated."""

import hashlib

from leaderboard.actions.boards import create_board
from leaderboard.actions.transactions import write_transaction
from leaderboard.core import flags
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.evidence import Evidence
from leaderboard.core.simulation import SimulatedSystem, SimulatedTask, invent_system
from leaderboard.formats.bundle import Progress, no_progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.submission import Submission, TaskResult
from leaderboard.importing.drafts import build_draft
from leaderboard.importing.planning import plan_imports
from leaderboard.importing.publishing import publish
from leaderboard.models import Board, Revision, Run, Task, TaskSuite
from leaderboard.models.boards import OFFICIAL, SAMPLE

# The sample board starts with this many simulated runs.
SAMPLE_RUNS = 8
# Each transaction ends by ranking the whole board, and other writers wait until then.
_RUNS_PER_TRANSACTION = 8
# A run's id holds its board's slug, cut so that the id stays within its limit.
_MAX_SLUG_LENGTH_IN_ID = 100


def simulate(count: int, seed: int = 0, slug: str = SAMPLE, progress: Progress = no_progress) -> list[str]:
    """Publishes `count` simulated runs on the board `slug`, and returns the ids of the new ones.

    Runs that this seed has already made on that board are skipped.
    """
    board = _simulated_board(slug)
    tasks = {
        task_suite.task_id: SimulatedTask(task_suite.task_id, task_suite.task.difficulty, task_suite.suite)
        for task_suite in TaskSuite.objects.filter(task__boards=board).select_related("task")
    }
    new_run_ids = []
    for start in range(0, count, _RUNS_PER_TRANSACTION):
        stop = min(start + _RUNS_PER_TRANSACTION, count)
        submissions = {}
        for number in range(start, stop):
            run_id = f"simulated-{slug[:_MAX_SLUG_LENGTH_IN_ID]}-{seed}-{number + 1}"
            submissions[run_id] = _invent_submission(run_id, invent_system(seed, number), tasks)
        new_run_ids += _publish_new(submissions, board, tasks)
        progress("Simulating", stop, count)
    return new_run_ids


def _publish_new(
    submissions: dict[str, Submission], board: Board, tasks: dict[str, SimulatedTask]
) -> list[str]:
    catalogue = {task_id: task.suite for task_id, task in tasks.items()}
    with write_transaction():
        drafts_and_options = []
        for run_id, submission in submissions.items():
            # On a very small board, a simulated run may by chance attempt no task.
            if submission.results and not Run.objects.known_as(run_id).exists():
                draft = build_draft(submission, Revision.Origin.SIMULATION, catalogue=catalogue)
                drafts_and_options.append((draft, ImportOptions(id=run_id, board=board.slug)))
        plans = plan_imports(drafts_and_options)
        publish(plans)
    return [plan.run.id for plan in plans]


def _simulated_board(slug: str) -> Board:
    """Returns the simulated board with this slug. A new one gets the official board's tasks."""
    board = Board.objects.filter(pk=slug).first()
    if board is None:
        board = Board(
            slug=slug,
            name="Sample" if slug == SAMPLE else slug,
            description="Invented models and results on the real tasks, to show what the site can do.",
            simulated=True,
        )
        return create_board(board, list(Task.objects.filter(boards=OFFICIAL).values_list("id", flat=True)))
    if not board.simulated:
        raise LeaderboardError(
            f"{slug} is a board of real results. Name a new board, or a simulated one.", field="board"
        )
    return board


def _invent_submission(run_id: str, system: SimulatedSystem, tasks: dict[str, SimulatedTask]) -> Submission:
    manifest = Manifest(
        model=system.model,
        provider=system.provider,
        effort=system.effort,
        agent=system.agent,
        submitter="Simulation",
        release_date=system.released,
        open_weights=system.open_weights,
    )
    submission = Submission(content_hash=hashlib.sha256(run_id.encode()).hexdigest(), manifest=manifest)
    for task_id, task in tasks.items():
        attempt = task.attempt(system)
        if attempt is None:
            continue
        error_code = "" if attempt.built else "compile_failed"
        submission.results[task_id] = TaskResult(
            evidence=Evidence.TESTS,
            outcomes=attempt.outcomes,
            metrics={"cost": attempt.cost, "calls": attempt.calls, "tokens": attempt.tokens},
            language=attempt.language,
            error_code=error_code,
            findings=list(flags.check_errors(error_code, {}, task.suite)),
        )
    return submission

"""Publishes invented runs, on boards that are labelled as simulated."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from leaderboard.actions.boards import create_board
from leaderboard.actions.stored_files import save_files
from leaderboard.actions.transactions import write_transaction
from leaderboard.core import flags
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.evidence import Evidence
from leaderboard.core.simulated_work import MIN_CALLS, Style, invent_work
from leaderboard.core.simulation import Attempt, SimulatedSystem, SimulatedTask, invent_system
from leaderboard.formats import layout
from leaderboard.formats.bundle import Bundle, Progress, no_progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.simulated_files import solution_file, trajectory_file
from leaderboard.formats.submission import Submission, TaskResult
from leaderboard.importing.drafts import build_draft
from leaderboard.importing.planning import plan_imports
from leaderboard.importing.publishing import publish
from leaderboard.models import Board, Revision, Run, Task, TaskSuite, blobs
from leaderboard.models.boards import OFFICIAL, SAMPLE_BOARD_SLUG
from leaderboard.project.scratch import scratch_folder

# The sample board starts with this many simulated runs.
SAMPLE_RUN_COUNT = 8
# Runs are published in batches of this size. Each transaction ends by ranking the whole board, which makes
# small batches slow, but other writers must wait for the whole of a large batch.
_RUNS_PER_TRANSACTION = 8
# A run's id is `simulated-<board's slug>-<seed>-<number>`. A long slug is cut, or the id would be too long.
_MAX_SLUG_LENGTH_IN_ID = 100
# On the sample board, the first three runs also get an invented trajectory and solution for a few tasks. The
# style says how the invented agent behaves on those tasks.
_STYLE_BY_RUN_INDEX = {0: Style.CAREFUL, 1: Style.HASTY, 2: Style.CHEATING}
_TASKS_WITH_FILES_PER_RUN = 4


@dataclass(frozen=True, kw_only=True)
class _InventedRun:
    submission: Submission
    bundle: Bundle


def simulate(
    count: int, seed: int = 0, slug: str = SAMPLE_BOARD_SLUG, progress: Progress = no_progress
) -> list[str]:
    """Publishes `count` simulated runs on the board `slug`, and returns the ids of the new ones.

    A run is skipped if its id is taken, as when this seed has already made it, or if it attempts no task.
    """
    board = _simulated_board(slug)
    tasks = {
        task_suite.task_id: SimulatedTask(task_suite.task_id, task_suite.task.difficulty, task_suite.suite)
        for task_suite in TaskSuite.objects.filter(task__boards=board).select_related("task")
    }
    new_run_ids = []
    for start in range(0, count, _RUNS_PER_TRANSACTION):
        stop = min(start + _RUNS_PER_TRANSACTION, count)
        with scratch_folder() as scratch:
            invented_runs = {}
            for index in range(start, stop):
                run_id = _run_id(slug, seed, index)
                style = _STYLE_BY_RUN_INDEX.get(index) if slug == SAMPLE_BOARD_SLUG else None
                invented_runs[run_id] = _invent_run(run_id, invent_system(seed, index), tasks, style, scratch)
            new_run_ids += _publish_new(invented_runs, board, tasks)
        progress("Simulating", stop, count)
    return new_run_ids


def count_taken_ids(count: int, seed: int, slug: str) -> int:
    """Returns how many of the ids that `simulate` would give with these arguments already lead to a run."""
    return sum(Run.objects.known_as(_run_id(slug, seed, index)).exists() for index in range(count))


def _run_id(slug: str, seed: int, index: int) -> str:
    return f"simulated-{slug[:_MAX_SLUG_LENGTH_IN_ID]}-{seed}-{index + 1}"


def _publish_new(
    invented_runs: dict[str, _InventedRun], board: Board, tasks: dict[str, SimulatedTask]
) -> list[str]:
    """Publishes those of the runs that the site does not have yet, and returns their ids."""
    catalogue = {task_id: task.suite for task_id, task in tasks.items()}
    with write_transaction():
        drafts_and_options = []
        new_bundles = []
        for run_id, invented in invented_runs.items():
            # On a very small board, a simulated run may by chance attempt no task.
            if invented.submission.results and not Run.objects.known_as(run_id).exists():
                draft = build_draft(invented.submission, Revision.Origin.SIMULATION, catalogue=catalogue)
                if invented.bundle.files:
                    draft.revision.files_blob = blobs.file_list_digest(invented.bundle)
                    draft.revision.solutions_public = True
                    new_bundles.append(invented.bundle)
                drafts_and_options.append((draft, ImportOptions(id=run_id, board=board.slug)))
        plans = plan_imports(drafts_and_options)
        publish(plans)
        for bundle in new_bundles:
            save_files(bundle)
    return [plan.run.id for plan in plans]


def _simulated_board(slug: str) -> Board:
    """Returns the simulated board with this slug. A new one gets the official board's tasks."""
    board = Board.objects.filter(pk=slug).first()
    if board is None:
        board = Board(
            slug=slug,
            name="Sample" if slug == SAMPLE_BOARD_SLUG else slug,
            description="Invented models and results on the real tasks, to show what the site can do.",
            simulated=True,
        )
        return create_board(board, list(Task.objects.filter(boards=OFFICIAL).values_list("id", flat=True)))
    if not board.simulated:
        raise LeaderboardError(
            f"{slug} is a board of real results. Name a new board, or a simulated one.", field="board"
        )
    return board


def _invent_run(
    run_id: str, system: SimulatedSystem, tasks: dict[str, SimulatedTask], style: Style | None, scratch: Path
) -> _InventedRun:
    """Invents a run of the system. If `style` is given, a few tasks also get a trajectory and a solution."""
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
    attempts = {}
    for task_id, task in tasks.items():
        attempt = task.attempt(system)
        if attempt is None:
            continue
        attempts[task_id] = attempt
        error_code = "" if attempt.built else "compile_failed"
        submission.results[task_id] = TaskResult(
            evidence=Evidence.TESTS,
            outcomes=attempt.outcomes,
            metrics={"cost": attempt.cost, "calls": attempt.calls, "tokens": attempt.tokens},
            language=attempt.language,
            error_code=error_code,
            findings=list(flags.check_errors(error_code, {}, task.suite)),
        )

    bundle = Bundle(name=run_id, scratch=scratch, limits=settings.LEADERBOARD_LIMITS)
    if style:
        task_ids = sorted(task_id for task_id, attempt in attempts.items() if _can_invent_files_for(attempt))
        for position, task_id in enumerate(task_ids[:_TASKS_WITH_FILES_PER_RUN]):
            # The cheating gives an admin conduct findings to practise reviewing. One task is enough for that,
            # so the agent cheats only on its first.
            task_style = Style.HASTY if style is Style.CHEATING and position > 0 else style
            attempt = attempts[task_id]
            work = invent_work(attempt, tasks[task_id].suite, task_style)
            trajectory = bundle.add(f"{task_id}/{task_id}.traj.json", [trajectory_file(work, attempt.cost)])
            solution = bundle.add(f"{task_id}/{layout.SOLUTION_FILE}", [solution_file(work)])
            submission.results[task_id].trajectory_blob = trajectory.digest
            submission.results[task_id].solution_blob = solution.digest
    return _InventedRun(submission=submission, bundle=bundle)


def _can_invent_files_for(attempt: Attempt) -> bool:
    """Returns whether a trajectory and a solution can be invented to match this attempt at a task.

    An invented solution is always a Python program that builds, and a trajectory needs `MIN_CALLS` steps.
    """
    return attempt.built and attempt.language == "py" and attempt.calls >= MIN_CALLS

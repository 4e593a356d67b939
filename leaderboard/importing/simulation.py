"""Invented runs, on boards that are labelled as simulated."""

import hashlib

from leaderboard.actions.boards import create_board
from leaderboard.actions.transactions import write_transaction
from leaderboard.core import flags
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.evidence import Evidence
from leaderboard.core.simulation import SimulatedTask, System, invent_system
from leaderboard.formats.bundle import Progress, no_progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.submission import Submission, TaskResult
from leaderboard.importing.drafts import store_draft
from leaderboard.importing.publishing import publish
from leaderboard.models import Board, Revision, Run, Task, TaskSuite
from leaderboard.models.boards import OFFICIAL, SAMPLE

SAMPLE_RUNS = 8
# Each transaction ends by ranking the whole board, and holds up other writers until then.
_AT_ONCE = 8


def simulate(count: int, seed: int = 0, slug: str = SAMPLE, progress: Progress = no_progress) -> list[str]:
    """Returns the ids of the new runs. Those that a seed has already made are not made again."""
    board = _board(slug)
    stored = TaskSuite.objects.filter(task__boards=board).select_related("task")
    tasks = {row.task_id: SimulatedTask(row.task_id, row.task.difficulty, row.suite) for row in stored}
    suites = {task: simulated.suite for task, simulated in tasks.items()}
    made = []
    for first in range(0, count, _AT_ONCE):
        numbers = range(first, min(first + _AT_ONCE, count))
        ids = {f"simulated-{slug[:100]}-{seed}-{number + 1}": number for number in numbers}
        submissions = {
            key: _submission(key, invent_system(seed, number), tasks) for key, number in ids.items()
        }
        with write_transaction():
            for run_id, submission in submissions.items():
                if submission.results and not Run.objects.filter(pk=run_id).exists():
                    draft = store_draft(submission, Revision.Origin.SIMULATION, catalogue=suites)
                    publish(draft, ImportOptions(id=run_id, board=slug))
                    made.append(run_id)
        progress("Simulating", numbers.stop, count)
    return made


def _board(slug: str) -> Board:
    if board := Board.objects.filter(pk=slug).first():
        if not board.simulated:
            raise LeaderboardError(
                f"{slug} is a board of real results. Name a new board, or a simulated one."
            )
        return board
    name = "Sample" if slug == SAMPLE else slug
    description = "Invented models and results on the real tasks, to show what the site can do."
    tasks = list(Task.objects.filter(boards=OFFICIAL).values_list("id", flat=True))
    return create_board(Board(slug=slug, name=name, description=description, simulated=True), tasks)


def _submission(run_id: str, system: System, tasks: dict[str, SimulatedTask]) -> Submission:
    manifest = Manifest(
        model=system.model,
        provider=system.provider,
        effort=system.effort,
        agent=system.agent,
        submitter="Simulation",
        release_date=system.released,
        open_weights=system.open_weights,
    )
    submission = Submission(hashlib.sha256(run_id.encode()).hexdigest(), manifest)
    for task, simulated in tasks.items():
        if attempt := simulated.attempt(system):
            error_code = "" if attempt.built else "compile_failed"
            submission.results[task] = TaskResult(
                Evidence.TESTS,
                attempt.outcomes,
                metrics={"cost": attempt.cost, "calls": attempt.calls, "tokens": attempt.tokens},
                language=attempt.language,
                error_code=error_code,
                findings=list(flags.check_errors(error_code, {}, simulated.suite)),
            )
    return submission

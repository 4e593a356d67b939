"""Decides who may open a run's solutions. Every read of a solution's files starts here."""

from leaderboard.models import Result, Run, Task
from leaderboard.models.fields import Viewer
from leaderboard.queries.lookups import NotFoundError
from leaderboard.queries.solutions.stored import StoredSolution, stored_solution


def may_open_solutions(viewer: Viewer, run: Run) -> bool:
    """Returns whether the viewer may read the files of the solutions of a run that they can see."""
    # A draft's solutions are open to whoever can see it: staff, its team, or a holder of its share link.
    return viewer.is_staff or run.revision.solutions_public or run.draft is not None


def find_solution(viewer: Viewer, run: Run, task: Task) -> StoredSolution:
    """Returns the run's solution to the task, or raises a NotFoundError that says why it cannot be shown."""
    digest = _digest_of_solution(run, task)
    if not digest:
        raise NotFoundError(f"The files of {run.id} have no solution for {task.id}.")
    if not may_open_solutions(viewer, run):
        raise NotFoundError(f"The solutions of {run.id} have not been opened to the public.")
    return stored_solution(digest)


def _digest_of_solution(run: Run, task: Task) -> str:
    results = Result.objects.filter(revision=run.revision_id, task=task)
    return results.values_list("solution_blob", flat=True).first() or ""

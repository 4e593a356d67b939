"""Reads the eval.json files that an evaluation has made."""

from collections.abc import Iterator

from leaderboard.models import blobs
from leaderboard.queries.lookups import NotFoundError
from scoring.models import TaskEvaluation
from scoring.queries.status import EvaluationStatus


def eval_file_path(task: TaskEvaluation) -> str:
    """Returns the path of the task's eval.json in a run directory, where `programbench info` looks for it."""
    return f"{task.task_id}/{task.task_id}.eval.json"


def eval_file_chunks(task: TaskEvaluation) -> Iterator[bytes]:
    if not task.eval_blob:
        raise NotFoundError(f"{task.task_id} has no result yet.")
    # The chunks are streamed to a client, who can be sent no error once the first has gone. So the whole file
    # is checked for damage beforehand.
    blobs.check(task.eval_blob)
    return blobs.chunks(task.eval_blob)


def eval_files(status: EvaluationStatus) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Yields the path and the content of the eval.json of each task that has a result."""
    for task in status.tasks_with_result:
        yield eval_file_path(task), eval_file_chunks(task)

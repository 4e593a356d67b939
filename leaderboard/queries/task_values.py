"""Loads runs' scores, costs and calls on each task, as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leaderboard.core.statistics import Floats
from leaderboard.models import PackedBoard, Result, Run
from leaderboard.queries.caching import cache_stamp
from leaderboard.queries.disqualifications import with_shown_score

# A PackedBoard stores the values of all of a board's runs in one array. It is unpacked only for at least this
# many runs, because reading the results of fewer is quicker.
_MIN_RUNS_TO_UNPACK = 10


class TaskValues(NamedTuple):
    """One run's values, in the order of the tasks that were asked for. NaN marks a missing value."""

    scores: Floats
    costs: Floats
    calls: Floats


def task_values(
    runs: Sequence[Run], task_ids: Sequence[str], *, without_local_strikes: bool = False
) -> dict[int, TaskValues]:
    """Returns the runs' values by revision id.

    With `without_local_strikes`, only the registry's strikes apply, whatever an admin struck or restored.
    """
    values = {}
    if not without_local_strikes and len(runs) >= _MIN_RUNS_TO_UNPACK:
        values = _from_packed_boards([run for run in runs if not run.draft], task_ids)
    other_runs = [run for run in runs if run.revision_id not in values]
    return values | _from_results(other_runs, task_ids, without_local_strikes)


def _from_packed_boards(runs: Sequence[Run], task_ids: Sequence[str]) -> dict[int, TaskValues]:
    """Returns the values of each run whose board has an up-to-date PackedBoard with all of these tasks."""
    wanted_ids = {run.revision_id for run in runs}
    values = {}
    for packed in PackedBoard.objects.filter(board__in={run.board_id for run in runs}, stamp=cache_stamp()):
        column_by_task = {task_id: column for column, task_id in enumerate(packed.task_ids)}
        if not column_by_task.keys() >= set(task_ids):
            continue
        columns = [column_by_task[task_id] for task_id in task_ids]
        values_of_revisions = packed.unpack().take(columns, axis=2)
        for revision_id, arrays in zip(packed.revision_ids, values_of_revisions, strict=True):
            if revision_id in wanted_ids:
                values[revision_id] = TaskValues(*arrays)
    return values


def _from_results(
    runs: Sequence[Run], task_ids: Sequence[str], without_local_strikes: bool
) -> dict[int, TaskValues]:
    if not runs:
        return {}
    shape = (len(TaskValues._fields), len(task_ids))
    arrays_by_revision = {run.revision_id: np.full(shape, np.nan) for run in runs}
    column_by_task = {task_id: column for column, task_id in enumerate(task_ids)}
    results = Result.objects.filter(revision__in=arrays_by_revision, task__in=task_ids)
    results = with_shown_score(results, runs, without_local_strikes=without_local_strikes)
    for revision_id, rows in results.by_revision("task", "shown_score", "cost", "calls"):
        _, result_task_ids, *values = zip(*rows, strict=True)
        columns = [column_by_task[task_id] for task_id in result_task_ids]
        # NumPy turns None into NaN.
        arrays_by_revision[revision_id][:, columns] = np.array(values, float)
    return {revision_id: TaskValues(*arrays) for revision_id, arrays in arrays_by_revision.items()}

"""Finds the runs whose task scores are nearly the same as a given run's. Simulated runs are left out."""

from collections.abc import Iterable, Mapping

import numpy as np

from leaderboard.core.near_copies import CLOSE_SCORE_TOLERANCE, NearCopy, find_near_copies
from leaderboard.core.statistics import Floats
from leaderboard.models import Result, Run, Task


class NearCopyFinder:
    """Holds runs' task scores as arrays, by run id.

    To compare with a run that is not saved yet, add its scores to `scores_by_run`, made with `as_array`.
    """

    def __init__(self, runs: Iterable[Run]) -> None:
        task_ids = Task.objects.values_list("id", flat=True)
        self._position_by_task = {task_id: position for position, task_id in enumerate(task_ids)}
        self.scores_by_run: dict[str, Floats] = {}
        run_id_by_revision = {run.revision_id: run.id for run in runs if not run.simulated}
        results = Result.objects.filter(revision__in=run_id_by_revision)
        for revision_id, rows in results.by_revision("task", "score"):
            scores = {task_id: score for _, task_id, score in rows}
            self.scores_by_run[run_id_by_revision[revision_id]] = self.as_array(scores)

    def as_array(self, score_by_task: Mapping[str, float | None]) -> Floats:
        """Returns one score for each task in the catalogue, with NaN where there is none."""
        scores = np.full(len(self._position_by_task), np.nan)
        for task_id, score in score_by_task.items():
            if score is not None:
                scores[self._position_by_task[task_id]] = score
        return scores

    def near_copies_of(self, scores: Floats, candidate_ids: Iterable[str]) -> dict[str, NearCopy]:
        """Returns the candidate runs whose task scores are nearly the same as `scores`, by run id."""
        run_ids = [run_id for run_id in candidate_ids if run_id in self.scores_by_run]
        if not run_ids:
            return {}
        candidate_scores = np.array([self.scores_by_run[run_id] for run_id in run_ids])
        return {run_ids[copy.run_index]: copy for copy in find_near_copies(scores, candidate_scores)}


def describe_near_copy(copy: NearCopy, other_run: str) -> str:
    """Returns a sentence on how close the scores are. `other_run` is an id, or a phrase for that run."""
    return (
        f"On {copy.close_task_count} of the {copy.compared_task_count} tasks where neither scores near 0 or "
        f"1, its score is within {CLOSE_SCORE_TOLERANCE} of that of {other_run}."
    )

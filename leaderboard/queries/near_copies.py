"""The task scores of the site's real runs, in the form in which near copies are looked for."""

from collections.abc import Iterable, Mapping

import numpy as np

from leaderboard.core.near_copies import SCORE_TOLERANCE, NearCopy, find_near_copies
from leaderboard.core.statistics import Floats
from leaderboard.models import Result, Run, Task


class RunScores:
    """Starts from the published scores of these runs. Nothing that is set here is saved."""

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
        scores = np.full(len(self._position_by_task), np.nan)
        for task_id, score in score_by_task.items():
            if score is not None:
                scores[self._position_by_task[task_id]] = score
        return scores

    def near_copies_of(self, scores: Floats, candidate_ids: Iterable[str]) -> dict[str, NearCopy]:
        """Returns the candidate runs whose scores are nearly these, by their ids."""
        run_ids = [run_id for run_id in candidate_ids if run_id in self.scores_by_run]
        if not run_ids:
            return {}
        other_runs = np.array([self.scores_by_run[run_id] for run_id in run_ids])
        return {run_ids[copy.other]: copy for copy in find_near_copies(scores, other_runs)}


def describe_near_copy(copy: NearCopy, other_run: str) -> str:
    return (
        f"On {copy.close} of the {copy.compared} tasks where neither scores near 0 or 1, its score is within "
        f"{SCORE_TOLERANCE} of that of {other_run}."
    )

"""Finds the scores that are far above what the run's strength and the task's difficulty predict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from leaderboard.conduct.findings import ConductFinding, Rule
from leaderboard.core.display import plural, task_percent
from leaderboard.core.figures import is_too_few_to_rank
from leaderboard.core.statistics import Floats, expected_scores
from leaderboard.models import Board, Result, Revision
from leaderboard.queries.analysis.matrix import ScoreMatrix, score_matrix
from leaderboard.queries.analysis.surprises import has_enough_attempts
from leaderboard.queries.caching import cached

# A score, from 0 to 1, becomes a finding if it is at least this far above the expected one. The margin is
# wide, because each finding costs an admin's time.
_MIN_EXCESS = 0.4


@dataclass(frozen=True, kw_only=True)
class HighScore:
    task_id: str
    score: float
    expected: float
    tokens: int | None

    @property
    def excess(self) -> float:
        return self.score - self.expected

    @property
    def finding(self) -> ConductFinding:
        token_note = "" if self.tokens is None else f", from {plural(self.tokens, 'token')}"
        excerpt = f"{task_percent(self.score)} against an expected {task_percent(self.expected)}{token_note}"
        return ConductFinding(rule=Rule.HIGH_SCORE, excerpt=excerpt)


def high_scores(board: Board, revisions: Sequence[Revision]) -> dict[int, list[HighScore]]:
    """Maps each revision's id to its suspiciously high scores on the board. A revision may be a draft."""
    high_scores_of_ranked = cached(f"high scores {board.slug}", lambda: _high_scores_of_ranked_runs(board))
    high_scores_by_revision = {}
    for revision in revisions:
        if revision.pk in high_scores_of_ranked:
            high_scores_by_revision[revision.pk] = high_scores_of_ranked[revision.pk]
        else:
            compute = partial(_high_scores_of_unranked_revision, board, revision)
            high_scores_by_revision[revision.pk] = cached(f"high scores {board.slug} {revision.pk}", compute)
    return high_scores_by_revision


def _high_scores_of_ranked_runs(board: Board) -> dict[int, list[HighScore]]:
    matrix = score_matrix(board)
    runs = [row.scored_runs[0].run for row in matrix.single_run_rows if row.rank]
    scores = matrix.scores_of(run.id for run in runs)
    expected = _expected_where_known(scores)
    return {
        run.revision_id: _high_scores_of_revision(matrix, run.revision_id, scores[index], expected[index])
        for index, run in enumerate(runs)
    }


def _high_scores_of_unranked_revision(board: Board, revision: Revision) -> list[HighScore]:
    """Judges a draft, or a partial or withdrawn run, as if it alone joined the ranked runs."""
    matrix = score_matrix(board)
    score_by_task = dict(revision.results.exclude(score=None).values_list("task", "score"))
    revision_scores = np.array([score_by_task.get(task.id, np.nan) for task in matrix.tasks], np.float64)
    ranked_runs = [row.scored_runs[0].run for row in matrix.single_run_rows if row.rank]
    # A published run with the same results is left out, because it would make these scores look usual.
    other_ids = [run.id for run in ranked_runs if run.revision.results_hash != revision.results_hash]
    expected = _expected_where_known(np.vstack([matrix.scores_of(other_ids), revision_scores]))
    return _high_scores_of_revision(matrix, revision.pk, revision_scores, expected[-1])


def _expected_where_known(scores: Floats) -> Floats:
    """Returns the expected scores, with NaN for each task that too few runs attempted.

    Both arrays have a row for each run and a column for each task.
    """
    counted_scores = scores.copy()
    for run_scores in counted_scores:
        # A task that was not attempted scores 0, as in the ranking, except in a partial run. Zeros would make
        # such a run seem so weak that all of its scores looked high, so its missing tasks stay NaN.
        is_missing = np.isnan(run_scores)
        if not is_too_few_to_rank(int((~is_missing).sum()), len(run_scores)):
            run_scores[is_missing] = 0
    return np.where(has_enough_attempts(scores), expected_scores(counted_scores), np.nan)


def _high_scores_of_revision(
    matrix: ScoreMatrix, revision_id: int, scores: Floats, expected: Floats
) -> list[HighScore]:
    columns = np.flatnonzero(scores - expected >= _MIN_EXCESS)
    column_by_task = {matrix.tasks[column].id: column for column in columns}
    results = Result.objects.filter(revision=revision_id, task__in=column_by_task)
    return [
        HighScore(
            task_id=task_id,
            score=float(scores[column_by_task[task_id]]),
            expected=float(expected[column_by_task[task_id]]),
            tokens=tokens,
        )
        for task_id, tokens in results.values_list("task", "tokens")
    ]

"""Finds the scores that are far below what the run's strength and the task's difficulty predict."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from leaderboard.core.display import plural
from leaderboard.core.flags import FlagCode
from leaderboard.core.outcomes import Status
from leaderboard.core.statistics import Floats, expected_scores
from leaderboard.models import Flag
from leaderboard.queries.analysis.matrix import RowLabel, ScoreMatrix
from leaderboard.queries.analysis.tasks_across_runs import run_ids_by_revision, tasks_across_runs
from leaderboard.queries.standings import Row

# A score, from 0 to 1, is a surprise when it is at least this far below the expected one.
_MIN_SCORE_SHORTFALL = 0.3
# A task has no surprises if fewer ranked runs than this attempted it, as they say too little about it.
_MIN_ATTEMPTS = 3
# Tests that did not run are named as the cause when they are over this percentage of the counted tests.
_MIN_PERCENT_NOT_RUN_FOR_CAUSE = 10
# These flags can explain a low score. They go from the likeliest explanation to the least likely.
_EXPLAINING_FLAGS = (
    FlagCode.DISQUALIFIED,
    FlagCode.BUILD_FAILED,
    FlagCode.EVALUATION_ERROR,
    FlagCode.BRANCH_ERROR,
    FlagCode.NAME_PREFIX,
    FlagCode.OMITTED_TESTS,
    FlagCode.SYSTEM_ERROR,
)


@dataclass(frozen=True)
class Surprise:
    """A score far below what the run's strength and the task's difficulty predict.

    `expected` is the task's mean score, plus how far this run is above the tasks' means on average.

    Among the runs that are ranked below this one, `beaten_by` is the one with the highest score on the task.
    It is null if none of them beats `score`. `cause` is a likely reason for the low score, such as a failed
    build. It is null if the run's results suggest none.
    """

    task: str
    who: RowLabel
    score: float
    expected: float
    beaten_by: RowLabel | None
    # `their_score` is the score of the `beaten_by` run on the task.
    their_score: float | None
    cause: str | None

    @property
    def searchable_text(self) -> str:
        return " ".join([self.task, self.who.name, *self.who.runs, self.cause or ""])


def find_surprises(matrix: ScoreMatrix, only_task_id: str | None = None) -> list[Surprise]:
    """Returns the surprises among the ranked runs, with the largest shortfall first."""
    rows = [row for row in matrix.single_run_rows if row.rank]
    run_ids = [row.run_ids[0] for row in rows]
    labels = [RowLabel.from_row(row, matrix.board) for row in rows]
    ranks = np.array([row.rank for row in rows])
    scores = matrix.scores_of(run_ids)
    expected = expected_scores(scores)

    is_wanted_task = np.array([only_task_id in (None, task.id) for task in matrix.tasks], np.bool_)
    falls_short = expected - scores >= _MIN_SCORE_SHORTFALL
    surprising_cells = np.argwhere(falls_short & has_enough_attempts(scores) & is_wanted_task)
    causes = _likely_causes(
        rows=[rows[run_index] for run_index, _ in surprising_cells],
        task_ids={matrix.tasks[column].id for _, column in surprising_cells},
    )

    surprises = []
    for run_index, column in surprising_cells:
        task_id = matrix.tasks[column].id
        score = float(scores[run_index, column])
        # A run's rivals here are the runs that are ranked below it.
        is_ranked_lower = ranks > ranks[run_index]
        rival_scores = np.where(is_ranked_lower, np.nan_to_num(scores[:, column]), 0)
        best_rival_score = float(rival_scores.max())
        is_beaten = best_rival_score > score
        surprises.append(
            Surprise(
                task=task_id,
                who=labels[run_index],
                score=score,
                expected=float(expected[run_index, column]),
                beaten_by=labels[rival_scores.argmax()] if is_beaten else None,
                their_score=best_rival_score if is_beaten else None,
                cause=causes.get((run_ids[run_index], task_id)),
            )
        )
    return sorted(surprises, key=lambda surprise: surprise.expected - surprise.score, reverse=True)


def has_enough_attempts(scores: Floats) -> NDArray[np.bool_]:
    """Returns a boolean for each task: whether enough runs have a score on it to predict a run's score."""
    attempt_counts: NDArray[np.intp] = (~np.isnan(scores)).sum(axis=0)
    return attempt_counts >= _MIN_ATTEMPTS


def _likely_causes(rows: list[Row], task_ids: set[str]) -> dict[tuple[str, str], str]:
    """Returns what may explain a low score, by run id and task id: a flag, or else tests that did not run."""
    return _causes_from_tests_not_run(rows, task_ids) | _causes_from_flags(rows, task_ids)


def _causes_from_tests_not_run(rows: list[Row], task_ids: set[str]) -> dict[tuple[str, str], str]:
    causes = {}
    for task in tasks_across_runs(rows, task_ids):
        for run_id, outcomes in task.outcomes_by_run.items():
            not_run = outcomes.bits.get(Status.NOT_RUN, 0) & task.counting_rules.counted(outcomes)
            if not not_run:
                continue
            not_run_count = not_run.bit_count()
            counted_count = task.counting_rules.tally(outcomes).total
            if 100 * not_run_count > _MIN_PERCENT_NOT_RUN_FOR_CAUSE * counted_count:
                causes[run_id, task.task_id] = f"{plural(not_run_count, 'test')} did not run"
    return causes


def _causes_from_flags(rows: list[Row], task_ids: set[str]) -> dict[tuple[str, str], str]:
    run_ids = run_ids_by_revision(rows)
    flags = Flag.objects.filter(revision__in=run_ids, task__in=task_ids, code__in=_EXPLAINING_FLAGS)
    codes_by_result = defaultdict(list)
    for revision_id, task_id, code in flags.values_list("revision", "task", "code"):
        codes_by_result[run_ids[revision_id], str(task_id)].append(FlagCode(code))

    causes = {}
    for run_and_task, codes in codes_by_result.items():
        likeliest_code = min(codes, key=_EXPLAINING_FLAGS.index)
        causes[run_and_task] = likeliest_code.label
    return causes

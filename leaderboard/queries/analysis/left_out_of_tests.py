"""Finds the runs that a view of one task's tests leaves out."""

from leaderboard.formats.packing import unpack_outcomes
from leaderboard.models import Board, Task
from leaderboard.queries.analysis.left_out import (
    LeftOutReason,
    LeftOutRow,
    leave_out,
    runs_without_task_scores,
)
from leaderboard.queries.analysis.matrix import run_rows_with_task_scores
from leaderboard.queries.tasks import counting_for, scored_results_on


def runs_without_outcomes(task: Task, board: Board, test_name: str | None = None) -> list[LeftOutRow]:
    """Returns the runs without per-test results on the task, or without an outcome for the named test."""
    packed_by_revision = dict(scored_results_on(board).filter(task=task).values_list("revision", "packed"))
    suite = counting_for(task.id).suite
    with_only_a_score = []
    not_attempting = []
    lacking_the_test = []
    for row in run_rows_with_task_scores(board):
        revision_id = row.scored_runs[0].run.revision_id
        packed = packed_by_revision.get(revision_id)
        if revision_id not in packed_by_revision:
            not_attempting.append(row)
        elif not packed:
            with_only_a_score.append(row)
        elif test_name and not unpack_outcomes(packed).status_of(test_name, suite):
            lacking_the_test.append(row)
    return [
        *runs_without_task_scores(board),
        *leave_out(with_only_a_score, board, LeftOutReason.NO_TEST_RESULTS),
        *leave_out(not_attempting, board, LeftOutReason.NOT_ATTEMPTED),
        *leave_out(lacking_the_test, board, LeftOutReason.TEST_NOT_RECORDED),
    ]

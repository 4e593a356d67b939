"""Finds the runs that a page about one task's tests cannot show, each with the reason."""

from leaderboard.core.evidence import Evidence
from leaderboard.formats.packing import unpack_outcomes
from leaderboard.models import Board, Run, Task
from leaderboard.queries.analysis.left_out import (
    LeftOutReason,
    LeftOutRow,
    headline_rows_of_larger_boards,
    leave_out,
)
from leaderboard.queries.standings import one_row_per_run, rows_of_configurations
from leaderboard.queries.tasks import counting_rules_for, scored_results_on


def runs_without_outcomes(task: Task, board: Board, test_name: str | None = None) -> list[LeftOutRow]:
    """Returns the runs without per-test results on the task, or without an outcome for the named test."""
    results_on_task = scored_results_on(board).filter(task=task)
    packed_outcomes_by_revision = dict(results_on_task.values_list("revision", "packed"))
    suite = counting_rules_for(task.id).suite
    reason_by_run = {}
    configuration_slugs = set()
    runs = Run.objects.shown_on(board).values_list("id", "configuration", "revision", "revision__evidence")
    for run_id, configuration_slug, revision_id, evidence in runs:
        packed_outcomes = packed_outcomes_by_revision.get(revision_id)
        if evidence == Evidence.HEADLINE:
            reason_by_run[run_id] = LeftOutReason.NO_TASK_SCORES
        elif revision_id not in packed_outcomes_by_revision:
            reason_by_run[run_id] = LeftOutReason.NOT_ATTEMPTED
        elif not packed_outcomes:
            reason_by_run[run_id] = LeftOutReason.NO_TEST_RESULTS
        elif test_name and not unpack_outcomes(packed_outcomes).status_of(test_name, suite):
            reason_by_run[run_id] = LeftOutReason.TEST_NOT_RECORDED
        else:
            continue
        configuration_slugs.add(configuration_slug)

    # Building a row means scoring its runs. So that a test's page stays quick on a large board, rows are
    # built only for the configurations that have a run which is left out.
    rows = one_row_per_run(rows_of_configurations(configuration_slugs, board)) if reason_by_run else []

    def left_out_for(reason: LeftOutReason) -> list[LeftOutRow]:
        return leave_out([row for row in rows if reason_by_run.get(row.run_ids[0]) is reason], board, reason)

    return [
        *left_out_for(LeftOutReason.NO_TASK_SCORES),
        *headline_rows_of_larger_boards(board),
        *left_out_for(LeftOutReason.NO_TEST_RESULTS),
        *left_out_for(LeftOutReason.NOT_ATTEMPTED),
        *left_out_for(LeftOutReason.TEST_NOT_RECORDED),
    ]

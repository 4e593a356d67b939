"""Serves a summary of the tests that a run fails on one task."""

from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api.base import RUNS_OWN_BOARD_HELP
from leaderboard.api.dataclass_views import DataclassView
from leaderboard.queries.failure_text import result_details
from leaderboard.queries.failures.message_groups import with_message_groups
from leaderboard.queries.failures.result_failures import ResultFailures, result_failures
from leaderboard.queries.lookups import find_run, find_task_on
from leaderboard.queries.single_tests import outcomes_of_run


class GetFailures(DataclassView):
    """Where a result fails: by module, by kind of test and by failure message."""

    answer_type = ResultFailures
    board_help = RUNS_OWN_BOARD_HELP

    def get(self, request: Request, run_id: str, task_id: str) -> Response:
        run, board = find_run(request.user, run_id, self.board_slug)
        task = find_task_on(board, task_id)
        details = result_details(run, task)
        tests = with_message_groups(outcomes_of_run(run, task).tests, details)
        return self.answer(result_failures(tests, details), board)

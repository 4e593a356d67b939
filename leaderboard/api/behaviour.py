"""Defines the API's routes for how agents behaved.

A signal is one measure of behaviour that is read from an agent's trajectory, which is the log of its steps.
"""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api import fields
from leaderboard.api.base import RUNS_OWN_BOARD_HELP, ListView
from leaderboard.api.dataclass_views import DataclassView
from leaderboard.behaviour.classes import CommandClass
from leaderboard.queries.behaviour.across_runs import BoardBehaviour, board_behaviour
from leaderboard.queries.behaviour.command_search import CommandSearch, matching_commands, with_excerpts
from leaderboard.queries.behaviour.of_run import RunBehaviour, run_behaviour
from leaderboard.queries.behaviour.signals import SignalByTask, signal_by_task
from leaderboard.queries.lookups import find_board, find_run


class GetRunBehaviour(DataclassView):
    """How a run's agent behaved. These are signals, not judgements, and none of them is a score."""

    answer_type = RunBehaviour
    board_help = RUNS_OWN_BOARD_HELP

    def get(self, request: Request, run_id: str) -> Response:
        run, board = find_run(request.user, run_id, self.board_slug)
        return self.answer(run_behaviour(run, board), board)


class GetRunSignal(DataclassView):
    """One signal of a run on each task, with the trajectory's steps that show it."""

    answer_type = SignalByTask
    board_help = RUNS_OWN_BOARD_HELP

    def get(self, request: Request, run_id: str, signal: str) -> Response:
        run, board = find_run(request.user, run_id, self.board_slug)
        return self.answer(signal_by_task(run, board, signal), board)


class GetBoardBehaviour(DataclassView):
    """The behaviour of a board's runs, side by side."""

    answer_type = BoardBehaviour

    def get(self, request: Request, slug: str) -> Response:
        board = find_board(request.user, slug)
        return self.answer(board_behaviour(board), board)


class RunCommandSerializer(serializers.Serializer[Any]):
    task = serializers.CharField(source="task_id")
    step = serializers.IntegerField()
    action = fields.one_of([command_class.value for command_class in CommandClass], source="command_class")
    excerpt = serializers.CharField(
        help_text="The command. A long one is cut to the part around the first match of the search text `q`."
    )


class ListRunCommands(ListView):
    """The commands of all of a run's trajectories."""

    serializer_class = RunCommandSerializer
    parameters_class = CommandSearch
    board_help = RUNS_OWN_BOARD_HELP

    def get(self, request: Request, run_id: str) -> Response:
        run, board = find_run(request.user, run_id, self.board_slug)
        search = CommandSearch.from_query(request.query_params)
        commands: Any = matching_commands(run, board, search)
        return self.answer_page(commands, board, lambda page: with_excerpts(page, search))

"""Defines the API's routes for the analyses.

Each view's class name is its operation id in the schema, and its docstring is its summary there.
"""

from dataclasses import replace
from typing import ClassVar

from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api.base import OFFICIAL_BOARD_HELP
from leaderboard.api.dataclass_views import DataclassView
from leaderboard.queries.analysis import (
    breakdowns,
    comparison,
    differing_tests,
    distribution,
    health,
    lenses,
    rollouts,
    uncertainty,
)
from leaderboard.queries.analysis.parameters import HealthListing, RunPairParameters, ThresholdParameters
from leaderboard.queries.analysis.row_pairs import find_row_pair
from leaderboard.queries.lookups import (
    find_board,
    find_configuration,
    find_task,
    find_task_on,
)

_MAX_MODULES_LISTED = 100


class GetDistribution(DataclassView):
    """The share of tasks at or above each score."""

    answer_type = distribution.Distribution
    parameters_class = ThresholdParameters

    def get(self, request: Request, slug: str) -> Response:
        board = find_board(request.user, slug)
        threshold = ThresholdParameters.from_query(request.query_params).percent
        return self.answer(distribution.distribution(board, threshold), board)


class GetHeatmap(DataclassView):
    """Every run's score on every task."""

    answer_type = distribution.Heatmap

    def get(self, request: Request, slug: str) -> Response:
        board = find_board(request.user, slug)
        return self.answer(distribution.heatmap(board), board)


class GetBreakdowns(DataclassView):
    """Figures by language, difficulty and release date."""

    answer_type = breakdowns.Breakdowns

    def get(self, request: Request, slug: str) -> Response:
        board = find_board(request.user, slug)
        return self.answer(breakdowns.breakdowns(board), board)


class GetUncertainty(DataclassView):
    """The 95% intervals of each row's figures, and the range of ranks that it could plausibly have."""

    answer_type = uncertainty.Uncertainty

    def get(self, request: Request, slug: str) -> Response:
        board = find_board(request.user, slug)
        return self.answer(uncertainty.uncertainty(board), board)


class GetHealth(DataclassView):
    """Ignored and unpassed tests, the ceiling, near misses and surprises.

    An unpassed test is one that no run passes, and the ceiling is the score of a run that passed all the
    other tests. A near miss is a run that is a few tests short on a task that no run resolves. A surprise is
    a task on which a run scores far less than its strength and the task's difficulty predict.
    """

    answer_type = health.Health
    parameters_class = HealthListing

    def get(self, request: Request, slug: str) -> Response:
        board = find_board(request.user, slug)
        listing = HealthListing.from_query(request.query_params)
        board_health = listing.filtered_health(health.health(board))
        # The list of test modules is long, so it is cut unless the request has `?whole=modules`.
        if listing.cleaned_data["whole"] != "modules":
            board_health = replace(board_health, modules=board_health.modules[:_MAX_MODULES_LISTED])
        return self.answer(board_health, board)


class GetTaskHealth(DataclassView):
    """One task's unpassed tests, ceiling, near miss and surprises.

    These words mean the same as in a board's health, which GetHealth describes.
    """

    answer_type = health.TaskHealth
    board_help = OFFICIAL_BOARD_HELP

    def get(self, request: Request, task_id: str) -> Response:
        task, board = find_task(request.user, task_id, self.board_slug)
        return self.answer(health.task_health(task, board), board)


class ListLenses(DataclassView):
    """The lenses that a board offers."""

    answer_type = lenses.OfferedLenses

    def get(self, request: Request, slug: str) -> Response:
        board = find_board(request.user, slug)
        return self.answer(lenses.offered_lenses(board), board)


class GetLens(DataclassView):
    """A board rescored through a lens. This is not the official score."""

    answer_type = lenses.RescoredBoard

    def get(self, request: Request, slug: str, lens: str) -> Response:
        board = find_board(request.user, slug)
        return self.answer(lenses.through_lens(board, lens), board)


class Compare(DataclassView):
    """Two runs, or means of runs, head to head.

    If either side has only headline figures, the comparison is unpaired: it is of totals, not task by task.
    """

    answer_type: ClassVar[type] = comparison.Comparison
    parameters_class = RunPairParameters
    board_help = "A board's slug: by default the board of `a` if it shows both, or else that of `b`."

    def get(self, request: Request, task_id: str | None = None) -> Response:
        values = RunPairParameters.from_query(request.query_params).cleaned_data
        pair = find_row_pair(request.user, values["a"], values["b"], self.board_slug)
        # The subclass CompareTests shares this method, and only that subclass's route has a `task_id`.
        if task_id is None:
            return self.answer(comparison.compare(pair), pair.board)
        task = find_task_on(pair.board, task_id)
        return self.answer(differing_tests.differing_tests(pair, task), pair.board)


class CompareTests(Compare):
    """The tests of a task that only one of two runs passes."""

    answer_type = differing_tests.DifferingTests


class GetRollouts(DataclassView):
    """The mean, range, best-of-n and pass@k of a configuration's runs.

    Best-of-n takes the best run on each task. Pass@k is the expected percentage of tasks that at least one of
    k runs resolves.
    """

    answer_type = rollouts.Rollouts
    board_help = "A board's slug: by default a board that has the configuration's runs."

    def get(self, request: Request, slug: str) -> Response:
        configuration, board = find_configuration(request.user, slug, self.board_slug)
        return self.answer(rollouts.rollouts(configuration, board), board)

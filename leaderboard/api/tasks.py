"""Serves the tasks and their tests."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api import fields
from leaderboard.api.base import OFFICIAL_BOARD_HELP, ListView, ReadView
from leaderboard.api.left_out import LeftOutSerializer, PaginationWithLeftOut, with_left_out
from leaderboard.queries.analysis.left_out import runs_without_task_scores
from leaderboard.queries.analysis.left_out_of_tests import runs_without_outcomes
from leaderboard.queries.listings import TaskListing, TestListing
from leaderboard.queries.lookups import find_board, find_task
from leaderboard.queries.tasks import ignored_counts_by_reason, task_summaries, task_summary, task_tests


class TaskSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(source="task.id")
    repository = fields.Text(source="task.repository")
    commit = fields.Text(source="task.commit")
    description = fields.Text(source="task.labels.description", help_text="What the program does.")
    category = fields.Text(
        source="task.labels.category", help_text="The kind of program, as a code such as `compression`."
    )
    category_name = fields.Text(source="task.category_name")
    model_labelled = serializers.BooleanField(
        source="task.labels.model_labelled", help_text="An AI model wrote the description and the category."
    )
    language = fields.Text(source="task.language")
    difficulty = fields.Text(
        source="task.difficulty", help_text="The task's difficulty, or null if it has not been rated."
    )
    branches = serializers.IntegerField(source="task.branch_count")
    tests = serializers.IntegerField(source="task.test_count")
    counted_tests = serializers.IntegerField(source="task.counted_count")
    source_url = fields.Text(source="task.source_url")
    tests_url = fields.Text(
        source="task.tests_url", help_text="A link to the task's tests, with their attribution and licence."
    )
    attempts = serializers.IntegerField(help_text="How many of the board's runs have a score on this task.")
    # This counts the board's runs that resolve the task.
    solves = serializers.IntegerField()
    best_score = fields.nullable_float()
    mean_score = fields.nullable_float(
        help_text="The mean score of the board's runs that attempted this task."
    )
    simulated = fields.Simulated()


class DetailedTaskSerializer(TaskSerializer):
    board = serializers.CharField()
    ignored = serializers.DictField(
        child=serializers.IntegerField(),
        help_text="How many tests do not count, for each reason. One test can have several reasons.",
    )
    left_out = LeftOutSerializer(
        many=True, help_text="The runs that `attempts`, `solves`, `best_score` and `mean_score` leave out."
    )


class TestSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="The test's full name, in the form `branch/name`.")
    counted = serializers.BooleanField()
    reasons = fields.string_list(help_text="Why the test does not count. It is empty if the test counts.")
    passed_by = fields.nullable_integer(
        help_text="How many of the board's runs passed the test, or null if none has an outcome for it."
    )
    runs = serializers.IntegerField(help_text="How many of the board's runs have an outcome for the test.")


class ListTasks(ListView):
    """A board's tasks."""

    serializer_class = TaskSerializer
    pagination_class = PaginationWithLeftOut
    parameters_class = TaskListing
    board_help = OFFICIAL_BOARD_HELP

    def get(self, request: Request) -> Response:
        board = find_board(request.user, self.board_slug)
        page = self.answer_page(self.filter_and_sort(task_summaries(board)), board)
        return with_left_out(page, runs_without_task_scores(board))


class GetTask(ReadView):
    """A task, and how a board's runs do on it."""

    serializer_class = DetailedTaskSerializer
    board_help = OFFICIAL_BOARD_HELP

    def get(self, request: Request, task_id: str) -> Response:
        task, board = find_task(request.user, task_id, self.board_slug)
        details = {
            "board": board.slug,
            "ignored": ignored_counts_by_reason(task_tests(task, board)),
            "left_out": runs_without_task_scores(board),
        }
        return self.answer(vars(task_summary(task, board)) | details, board)


class ListTaskTests(ListView):
    """A task's tests.

    Counted tests come before the others. Each of the two groups starts with the tests that fewest runs pass.
    """

    serializer_class = TestSerializer
    pagination_class = PaginationWithLeftOut
    parameters_class = TestListing
    board_help = OFFICIAL_BOARD_HELP

    def get(self, request: Request, task_id: str) -> Response:
        task, board = find_task(request.user, task_id, self.board_slug)
        page = self.answer_page(self.filter_and_sort(task_tests(task, board)), board)
        return with_left_out(page, runs_without_outcomes(task, board))

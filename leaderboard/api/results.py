"""Serves the results of runs on tasks, and the outcomes of their tests."""

from typing import Any

from django import forms
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api import fields
from leaderboard.api.base import OFFICIAL_BOARD_HELP, RUNS_OWN_BOARD_HELP, ListView, ReadView
from leaderboard.api.left_out import PaginationWithLeftOut, with_left_out
from leaderboard.core.metrics import METRICS, Metric
from leaderboard.core.outcomes import Status
from leaderboard.queries.analysis.left_out import runs_without_task_scores
from leaderboard.queries.failure_text import result_details
from leaderboard.queries.failures.message_groups import group_id_of, with_message_groups
from leaderboard.queries.filtering import Parameters
from leaderboard.queries.listings import OutcomeListing, RunResultListing, TaskResultListing
from leaderboard.queries.lookups import find_run, find_task, find_task_on
from leaderboard.queries.results import run_results, task_results, task_score_of
from leaderboard.queries.single_tests import TestOutcome, find_outcome, outcomes_of_run


def _metric_field(metric: Metric) -> serializers.IntegerField | serializers.FloatField:
    source = f"metrics.{metric.name}"
    if metric.stored_as_integer:
        return fields.nullable_integer(source=source, help_text=metric.help_text)
    return fields.nullable_float(source=source, help_text=metric.help_text)


class ResultSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "run": serializers.CharField(source="run.id"),
            "configuration": serializers.CharField(source="run.configuration_id"),
            "task": serializers.CharField(source="task.id"),
            "score": fields.nullable_float(help_text="From 0 to 1. Null if the task was not attempted."),
            "passed": fields.nullable_integer(),
            "total": fields.nullable_integer(
                help_text="How many tests count towards the score. It can exceed the task's own number, if "
                "the run's files have tests that the catalogue does not list."
            ),
            "resolved": serializers.BooleanField(allow_null=True),
            "almost": serializers.BooleanField(allow_null=True),
            **{metric.name: _metric_field(metric) for metric in METRICS},
            "language": fields.Text(help_text="The language that the agent wrote in."),
            "has_tests": serializers.BooleanField(help_text="Whether each test's outcome is known."),
            "has_trajectory": serializers.BooleanField(source="trajectory_blob"),
            "simulated": fields.Simulated(),
            "flags": fields.FlagSerializer(many=True),
        }


class DetailedResultSerializer(ResultSerializer):
    def get_fields(self) -> dict[str, Any]:
        return {
            **super().get_fields(),
            "error": fields.Text(
                source="details.stored.error", help_text="The output of a build or an evaluation that failed."
            ),
            "branch_errors": serializers.DictField(
                source="details.stored.branch_errors",
                child=serializers.CharField(),
                help_text="The evaluator's error output, by the branch of tests in which the errors arose.",
            ),
            "environment": serializers.DictField(
                source="details.environment",
                allow_null=True,
                help_text="The environment in which this site evaluated the result. Null if it did not.",
            ),
        }


class TestOutcomeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="The test's full name, as `branch/name`.")
    status = fields.one_of(Status)
    counted = serializers.BooleanField()
    reasons = fields.string_list(help_text="Why the test does not count towards the score.")
    message = fields.Text(
        source="failure.message",
        help_text="The failure message. It and `text` are null if the run's files do not give them.",
    )
    text = fields.Text(source="failure.text", help_text="The failure's longer text, with its traceback.")
    is_cut = serializers.BooleanField(
        source="failure.is_cut",
        default=False,
        help_text="Whether the middle of a long `message` or `text` was cut out. The route for a single "
        "test gives both in full.",
    )
    message_group = fields.Text(
        help_text="The id of the group of similar failure messages that the test is in, if any. GetFailures "
        "lists the groups."
    )


# The route for a single test answers with this. `TestOutcomeSerializer` is for each row of a list of tests.
class OneTestOutcomeSerializer(TestOutcomeSerializer):
    simulated = fields.Simulated()


class TestNameParameters(Parameters):
    """Reads `?name=`. A test's name is not in the path, because it can hold any character."""

    name = forms.CharField(strip=False, help_text="The test's full name, as `branch/name`.")


class ListRunResults(ListView):
    """A row for each of the board's tasks. A run with only headline figures has none."""

    serializer_class = ResultSerializer
    parameters_class = RunResultListing
    board_help = RUNS_OWN_BOARD_HELP

    def get(self, request: Request, run_id: str) -> Response:
        run, board = find_run(request.user, run_id, self.board_slug)
        return self.answer_page(self.filter_and_sort(run_results(run, board)), board)


class ListTaskResults(ListView):
    """A row for each of the board's runs that has task scores, best first."""

    serializer_class = ResultSerializer
    pagination_class = PaginationWithLeftOut
    parameters_class = TaskResultListing
    board_help = OFFICIAL_BOARD_HELP

    def get(self, request: Request, task_id: str) -> Response:
        task, board = find_task(request.user, task_id, self.board_slug)
        page = self.answer_page(self.filter_and_sort(task_results(task, board)), board)
        return with_left_out(page, runs_without_task_scores(board))


class GetResult(ReadView):
    """A run on one task, with any build error."""

    serializer_class = DetailedResultSerializer
    board_help = RUNS_OWN_BOARD_HELP

    def get(self, request: Request, run_id: str, task_id: str) -> Response:
        run, board = find_run(request.user, run_id, self.board_slug)
        task = find_task_on(board, task_id)
        result = task_score_of(run, task)
        # A headline run has no task scores, so `resolved` and `almost` are unknown rather than false.
        resolved = result.resolved if run.revision.has_task_scores else None
        almost = result.almost if run.revision.has_task_scores else None
        derived_values = {"resolved": resolved, "almost": almost, "details": result_details(run, task)}
        return self.answer(vars(result) | derived_values, board)


class ListResultTests(ListView):
    """A result's tests. One that the run's files should report, but do not, has the status `absent`.

    A test is not listed if it is unreported and the catalogue ignores it, or added it after the import.

    Counted tests come before the others, and in each of the two groups the failures come first.
    """

    serializer_class = TestOutcomeSerializer
    parameters_class = OutcomeListing
    board_help = RUNS_OWN_BOARD_HELP

    def get(self, request: Request, run_id: str, task_id: str) -> Response:
        run, board = find_run(request.user, run_id, self.board_slug)
        task = find_task_on(board, task_id)
        details = result_details(run, task)

        def add_failure_text(tests: list[TestOutcome]) -> list[dict[str, Any]]:
            return [
                test._asdict() | {"counted": test.counted, "failure": details.listed_failure(test)}
                for test in tests
            ]

        tests = self.filter_and_sort(with_message_groups(outcomes_of_run(run, task).tests, details))
        return self.answer_page(tests, board, add_details=add_failure_text)


class GetResultTest(ReadView):
    """One of a result's tests, with its whole failure text."""

    serializer_class = OneTestOutcomeSerializer
    parameters_class = TestNameParameters
    board_help = RUNS_OWN_BOARD_HELP

    def get(self, request: Request, run_id: str, task_id: str) -> Response:
        run, board = find_run(request.user, run_id, self.board_slug)
        task = find_task_on(board, task_id)
        test = find_outcome(
            run, task, TestNameParameters.from_query(request.query_params).cleaned_data["name"]
        )
        details = result_details(run, task)
        derived_values = {
            "counted": test.counted,
            "failure": details.failure(test),
            "message_group": group_id_of(test, details),
        }
        return self.answer(test._asdict() | derived_values, board)

from django.http import HttpResponseBase
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api.paging import Pages
from leaderboard.api.staff import StaffView, operation
from leaderboard.formats.import_options import ImportOptions
from leaderboard.queries.lookups import NotFoundError, find_run
from scoring.actions import evaluations, planning
from scoring.actions.fetching import last_fetch, start_fetch
from scoring.api import serializers
from scoring.api.serializers import EvaluationSerializer
from scoring.queries.progress import find_status, find_task, list_evaluations, status_of
from scoring.web.evaluations import eval_download


def _answer(key: int, status: int = 200) -> Response:
    return Response(EvaluationSerializer(find_status(key)).data, status)


class Evaluations(StaffView):
    pagination_class = Pages

    @operation(
        "ListEvaluations", "Evaluations and verifications", serializers.EvaluationSummarySerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        statuses = list(map(status_of, self.paginate_queryset(list_evaluations()) or ()))
        return self.get_paginated_response(serializers.EvaluationSummarySerializer(statuses, many=True).data)

    @operation(
        "CreateEvaluation",
        "Evaluate solutions, or verify a run",
        EvaluationSerializer,
        serializers.NewEvaluationSerializer,
        202,
    )
    def post(self, request: Request) -> Response:
        given = self.valid(serializers.NewEvaluationSerializer)
        network = given.get("network", False)
        if "run" in given:
            run, _ = find_run(request.user, given["run"])
            evaluation = planning.verify(
                run, request.user, given.get("sample"), given.get("seed", 0), network
            )
        else:
            evaluation = planning.evaluate_file(given["file"], request.user, ImportOptions.of(given), network)
        response = _answer(evaluation.pk, 202)
        response["Location"] = reverse("scoring:api-evaluation", args=[evaluation.pk])
        return response


class OneEvaluation(StaffView):
    @operation("GetEvaluation", "An evaluation, with each task's stage, time and score", EvaluationSerializer)
    def get(self, request: Request, key: int) -> Response:
        return _answer(key)

    @operation("DeleteEvaluation", "Delete an evaluation and its files", None, status=204)
    def delete(self, request: Request, key: int) -> Response:
        evaluations.delete(key)
        return Response(status=204)


class Cancel(StaffView):
    @operation("CancelEvaluation", "Stop its unfinished tasks", EvaluationSerializer)
    def post(self, request: Request, key: int) -> Response:
        evaluations.cancel(key)
        return _answer(key)


class Retry(StaffView):
    @operation("RetryEvaluation", "Try tasks again", EvaluationSerializer, serializers.RetrySerializer, 202)
    def post(self, request: Request, key: int) -> Response:
        evaluations.retry(key, self.valid(serializers.RetrySerializer).get("task", ""))
        return _answer(key, 202)


class Review(StaffView):
    @operation(
        "ReviewEvaluation", "Accept or reject a held task", EvaluationSerializer, serializers.ReviewSerializer
    )
    def post(self, request: Request, key: int) -> Response:
        given = self.valid(serializers.ReviewSerializer)
        evaluations.review(key, given["task"], given["decision"] == "accept", given.get("reason", ""))
        return _answer(key)


class Override(StaffView):
    @operation("OverrideEvaluation", "Make the draft as things stand", EvaluationSerializer, status=202)
    def post(self, request: Request, key: int) -> Response:
        evaluations.override(key)
        return _answer(key, 202)


class EvaluatedTask(StaffView):
    @operation("GetEvaluatedTask", "One task, with its log", serializers.EvaluatedTaskWithLogSerializer)
    def get(self, request: Request, key: int, task_id: str) -> Response:
        return Response(serializers.EvaluatedTaskWithLogSerializer(find_task(key, task_id)).data)


class EvalFile(StaffView):
    @operation("GetEvalFile", "One task's eval.json", OpenApiTypes.OBJECT)
    def get(self, request: Request, key: int, task_id: str) -> HttpResponseBase:
        return eval_download(find_task(key, task_id))


class Fetch(StaffView):
    @operation("GetFetch", "The last fetch of a run's details", serializers.FetchSerializer)
    def get(self, request: Request, run_id: str) -> Response:
        if (job := last_fetch(find_run(request.user, run_id)[0])) is None:
            raise NotFoundError("Its details have not been asked for.")
        return Response(serializers.FetchSerializer(job).data)

    @operation(
        "CreateFetch", "Fetch a run's details from its source", serializers.FetchSerializer, status=202
    )
    def post(self, request: Request, run_id: str) -> Response:
        return Response(serializers.FetchSerializer(start_fetch(find_run(request.user, run_id)[0])).data, 202)

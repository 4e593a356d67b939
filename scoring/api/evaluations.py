"""The staff's API routes that start, follow and manage evaluations.

The OpenAPI schema calls an evaluation's id `key`, so the views receive it under that name.
"""

from django.http import HttpResponseBase
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api.paging import Pagination
from leaderboard.api.staff import StaffView, operation
from leaderboard.formats.import_options import ImportOptions
from leaderboard.queries.lookups import find_run_by_any_id
from scoring.actions import evaluations, starting
from scoring.api.serializers import (
    EvaluatedTaskWithLogSerializer,
    EvaluationSerializer,
    EvaluationSummarySerializer,
    NewEvaluationSerializer,
    RetrySerializer,
    ReviewSerializer,
)
from scoring.queries.status import find_status, find_task_evaluation, list_evaluations, status_of
from scoring.web.downloads import eval_file_response


def _evaluation_response(evaluation_id: int, http_status: int = 200) -> Response:
    return Response(EvaluationSerializer(find_status(evaluation_id)).data, status=http_status)


class EvaluationList(StaffView):
    pagination_class = Pagination

    @operation(
        "ListEvaluations", "Evaluations and verifications", answer=EvaluationSummarySerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        page = self.paginate_queryset(list_evaluations()) or ()
        statuses = [status_of(evaluation) for evaluation in page]
        return self.get_paginated_response(EvaluationSummarySerializer(statuses, many=True).data)

    @operation(
        "CreateEvaluation",
        "Evaluate solutions, or verify a run",
        answer=EvaluationSerializer,
        takes=NewEvaluationSerializer,
        status=202,
    )
    def post(self, request: Request) -> Response:
        body = self.validated_body(NewEvaluationSerializer)
        network = body.get("network", False)
        replay = body.get("replay", True)
        if "run" in body:
            run = find_run_by_any_id(request.user, body["run"])
            evaluation = starting.verify_run(
                run,
                user=request.user,
                sample=body.get("sample"),
                seed=body.get("seed", 0),
                network=network,
                replay=replay,
            )
        else:
            evaluation = starting.evaluate_file(
                body["file"],
                user=request.user,
                options=ImportOptions.from_values(body),
                network=network,
                replay=replay,
            )
        response = _evaluation_response(evaluation.pk, http_status=202)
        response["Location"] = reverse("scoring:api-evaluation", args=[evaluation.pk])
        return response


class EvaluationDetail(StaffView):
    @operation(
        "GetEvaluation", "An evaluation, with each task's stage, time and score", answer=EvaluationSerializer
    )
    def get(self, request: Request, key: int) -> Response:
        return _evaluation_response(evaluation_id=key)

    @operation("DeleteEvaluation", "Delete an evaluation and its files", answer=None, status=204)
    def delete(self, request: Request, key: int) -> Response:
        evaluations.delete(evaluation_id=key)
        return Response(status=204)


class CancelEvaluation(StaffView):
    @operation("CancelEvaluation", "Stop its unfinished tasks", answer=EvaluationSerializer)
    def post(self, request: Request, key: int) -> Response:
        evaluations.cancel(evaluation_id=key)
        return _evaluation_response(evaluation_id=key)


class RetryEvaluation(StaffView):
    @operation(
        "RetryEvaluation", "Try tasks again", answer=EvaluationSerializer, takes=RetrySerializer, status=202
    )
    def post(self, request: Request, key: int) -> Response:
        body = self.validated_body(RetrySerializer)
        evaluations.retry(evaluation_id=key, task_id=body.get("task", ""))
        return _evaluation_response(evaluation_id=key, http_status=202)


class ReviewTask(StaffView):
    @operation(
        "ReviewEvaluation",
        "Accept or reject a held task",
        answer=EvaluationSerializer,
        takes=ReviewSerializer,
    )
    def post(self, request: Request, key: int) -> Response:
        body = self.validated_body(ReviewSerializer)
        evaluations.review(
            evaluation_id=key,
            task_id=body["task"],
            accept=body["decision"] == "accept",
            reason=body.get("reason", ""),
        )
        return _evaluation_response(evaluation_id=key)


class MakeDraftAnyway(StaffView):
    @operation(
        "OverrideEvaluation", "Make the draft as things stand", answer=EvaluationSerializer, status=202
    )
    def post(self, request: Request, key: int) -> Response:
        evaluations.make_draft_anyway(evaluation_id=key)
        return _evaluation_response(evaluation_id=key, http_status=202)


class EvaluatedTaskDetail(StaffView):
    @operation("GetEvaluatedTask", "One task, with its log", answer=EvaluatedTaskWithLogSerializer)
    def get(self, request: Request, key: int, task_id: str) -> Response:
        task = find_task_evaluation(evaluation_id=key, task_id=task_id)
        return Response(EvaluatedTaskWithLogSerializer(task).data)


class EvalFileDownload(StaffView):
    @operation("GetEvalFile", "One task's eval.json", answer=OpenApiTypes.OBJECT)
    def get(self, request: Request, key: int, task_id: str) -> HttpResponseBase:
        task = find_task_evaluation(evaluation_id=key, task_id=task_id)
        return eval_file_response(task)

"""The API's routes that start, follow and manage evaluations.

Some are open to submitters too, but only for their own team's evaluations. The others are for staff.

The OpenAPI schema calls an evaluation's id `key`, so the views receive it under that name.
"""

from typing import Any

from django.http import HttpResponseBase
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.actions.transactions import write_transaction
from leaderboard.api.paging import Pagination
from leaderboard.api.staff import StaffOrSubmitterView, StaffView, operation
from leaderboard.core.errors import NotAllowedError
from leaderboard.formats.import_options import ImportOptions
from leaderboard.models import QuotaUse, Team
from leaderboard.queries.lookups import find_run_by_any_id
from leaderboard.teams import quotas
from leaderboard.teams.publication import check_no_waiting_request
from leaderboard.web.quota_checks import check_quotas_before_upload
from scoring.actions import evaluations, starting
from scoring.api.serializers import (
    EvaluatedTaskWithLogSerializer,
    EvaluationSerializer,
    EvaluationSummarySerializer,
    NewEvaluationSerializer,
    RetrySerializer,
    ReviewSerializer,
    TeamEvaluationSerializer,
    TeamEvaluationSummarySerializer,
)
from scoring.queries.status import (
    check_visible,
    evaluations_visible_to,
    find_status,
    find_task_evaluation,
    status_of,
)
from scoring.web.downloads import eval_file_response


def _evaluation_response(request: Request, evaluation_id: int, http_status: int = 200) -> Response:
    check_visible(request.user, evaluation_id)
    serializer_class = EvaluationSerializer if request.user.is_staff else TeamEvaluationSerializer
    return Response(serializer_class(find_status(evaluation_id)).data, status=http_status)


def _refuse_staff_only_options(body: dict[str, Any]) -> None:
    for name in ("run", "network", "submitter"):
        if body.get(name):
            raise NotAllowedError(f"Only an admin may use the option {name}.")
    if not body.get("replay", True):
        raise NotAllowedError("Only an admin may skip the replay.")


class EvaluationList(StaffOrSubmitterView):
    pagination_class = Pagination

    @operation(
        "ListEvaluations", "Evaluations and verifications", answer=EvaluationSummarySerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        page = self.paginate_queryset(evaluations_visible_to(request.user)) or ()
        statuses = [status_of(evaluation) for evaluation in page]
        serializer_class = (
            EvaluationSummarySerializer if request.user.is_staff else TeamEvaluationSummarySerializer
        )
        return self.get_paginated_response(serializer_class(statuses, many=True).data)

    @operation(
        "CreateEvaluation",
        "Evaluate solutions, or verify a run",
        answer=EvaluationSerializer,
        takes=NewEvaluationSerializer,
        status=202,
    )
    def post(self, request: Request) -> Response:
        check_quotas_before_upload(request._request, QuotaUse.Kind.EVALUATION)
        body = self.validated_body(NewEvaluationSerializer)
        network = body.get("network", False)
        replay = body.get("replay", True)
        team = Team.objects.of(request.user)
        if team:
            _refuse_staff_only_options(body)
            options = ImportOptions.from_values(body)
            evaluation = starting.evaluate_for_team(team, body["file"], user=request.user, options=options)
        elif "run" in body:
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
        response = _evaluation_response(request, evaluation.pk, http_status=202)
        response["Location"] = reverse("scoring:api-evaluation", args=[evaluation.pk])
        return response


class EvaluationDetail(StaffOrSubmitterView):
    @operation(
        "GetEvaluation", "An evaluation, with each task's stage, time and score", answer=EvaluationSerializer
    )
    def get(self, request: Request, key: int) -> Response:
        return _evaluation_response(request, evaluation_id=key)

    @operation("DeleteEvaluation", "Delete an evaluation and its files", answer=None, status=204)
    def delete(self, request: Request, key: int) -> Response:
        check_visible(request.user, key)
        with write_transaction():
            upload = find_status(key).evaluation.upload
            # A team cannot delete an evaluation while its request to publish the draft is waiting, because
            # the admin who reviews the request needs the evaluation's logs and audit.
            if upload and not request.user.is_staff:
                check_no_waiting_request(upload)
            evaluations.delete(evaluation_id=key)
        return Response(status=204)


class CancelEvaluation(StaffOrSubmitterView):
    @operation("CancelEvaluation", "Stop its unfinished tasks", answer=EvaluationSerializer)
    def post(self, request: Request, key: int) -> Response:
        check_visible(request.user, key)
        evaluations.cancel(evaluation_id=key)
        return _evaluation_response(request, evaluation_id=key)


class RetryEvaluation(StaffOrSubmitterView):
    @operation(
        "RetryEvaluation", "Try tasks again", answer=EvaluationSerializer, takes=RetrySerializer, status=202
    )
    def post(self, request: Request, key: int) -> Response:
        body = self.validated_body(RetrySerializer)
        check_visible(request.user, key)
        team = Team.objects.of(request.user)
        if team:
            quotas.check_limit_is_not_zero(team, QuotaUse.Kind.EVALUATION)
        # A task is inconclusive if it got a score that may be too low through no fault of the solution.
        # Only staff may retry one: a retry uses no quota, so a team would get a second score for free.
        evaluations.retry(key, task_id=body.get("task", ""), include_inconclusive=request.user.is_staff)
        return _evaluation_response(request, evaluation_id=key, http_status=202)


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
        return _evaluation_response(request, evaluation_id=key)


class MakeDraftAnyway(StaffView):
    @operation(
        "OverrideEvaluation", "Make the draft as things stand", answer=EvaluationSerializer, status=202
    )
    def post(self, request: Request, key: int) -> Response:
        evaluations.make_draft_anyway(evaluation_id=key)
        return _evaluation_response(request, evaluation_id=key, http_status=202)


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

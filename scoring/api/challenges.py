"""The API's routes for challenges. Staff and teams post them, and anyone may read the accepted ones."""

from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.cache import never_cache
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import extend_schema
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api.base import RUNS_OWN_BOARD_HELP, AlwaysJson, ListView, ReadSchema, ReadView
from leaderboard.api.staff import IsStaffOrSubmitter, StaffView, operation
from leaderboard.queries.lookups import find_published_run, find_run, find_task_on
from scoring.actions import challenges
from scoring.api.challenge_serializers import (
    ChallengeDecisionSerializer,
    ChallengeSerializer,
    NewChallengeSerializer,
)
from scoring.queries.challenges import challenges_visible_to, find_challenge


def _challenge_response(request: Request, challenge_id: int, http_status: int = 200) -> Response:
    challenge = find_challenge(request.user, challenge_id)
    return Response(ChallengeSerializer(challenge, context={"request": request}).data, status=http_status)


class _ListOrPostSchema(ReadSchema):
    """Describes the GET of a route as a public list, and its POST as an operation for staff."""

    def get_override_parameters(self) -> list[Any]:
        return [] if self.method == "POST" else super().get_override_parameters()

    def get_auth(self) -> list[Any]:
        return AutoSchema.get_auth(self) if self.method == "POST" else super().get_auth()

    def _is_list_view(self, serializer: Any = None) -> bool:
        return self.method != "POST"


# This answers in JSON like its base class, and also picks a parser for the body of a POST.
class _AlwaysJsonWithBody(AlwaysJson):
    def select_parser(self, request: Any, parsers: Any) -> Any:
        return DefaultContentNegotiation().select_parser(request, parsers)


class ListChallenges(ListView):
    """The accepted challenges to a run's solution, newest first.

    A team also gets those that it posted, and staff get all of them.
    """

    schema = _ListOrPostSchema()
    serializer_class = ChallengeSerializer
    board_help = RUNS_OWN_BOARD_HELP
    content_negotiation_class = _AlwaysJsonWithBody
    # A POST's body must be JSON, because a challenge has a list of arguments and a mapping of files, which
    # form-encoded data cannot carry exactly.
    parser_classes = [JSONParser]

    @classmethod
    def as_view(cls, **options: Any) -> Any:
        cached_view = super().as_view(**options)
        # The cached view runs in a transaction that may only read, so a POST needs a view without the cache.
        # `super(ReadView, cls)` skips the class that adds the cache.
        writing_view = never_cache(super(ReadView, cls).as_view(**options))

        @wraps(cached_view)
        def view(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            view_for_method = writing_view if request.method == "POST" else cached_view
            return view_for_method(request, **kwargs)

        return view

    def get_permissions(self) -> Any:
        return [IsStaffOrSubmitter()] if self.request.method == "POST" else []

    def get_serializer(self, *args: Any, **options: Any) -> Any:
        return super().get_serializer(*args, **options | {"context": {"request": self.request}})

    def get(self, request: Request, run_id: str, task_id: str) -> Response:
        run, board = find_run(request.user, run_id, self.board_slug)
        task = find_task_on(board, task_id)
        visible_challenges: Any = challenges_visible_to(request.user, run, task.id)
        return self.answer_page(visible_challenges, board)

    @extend_schema(
        description="A background job runs the call. A user who is over the hourly limit gets 429."
    )
    @operation(
        "CreateChallenge",
        "Give one call to a run's solution and to the original",
        answer=ChallengeSerializer,
        takes=NewChallengeSerializer,
        status=202,
    )
    def post(self, request: Request, run_id: str, task_id: str) -> Response:
        run, board = find_published_run(request.user, run_id)
        task = find_task_on(board, task_id)
        body = NewChallengeSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        challenge = challenges.post_challenge(run, task, body.validated_data, user=request.user)
        response = _challenge_response(request, challenge.pk, http_status=202)
        response["Location"] = response.data["url"]
        return response


class GetChallenge(ReadView):
    """One challenge: its state, its verdict and both answers. It is private until it is accepted."""

    serializer_class = ChallengeSerializer

    def get(self, request: Request, challenge_id: int) -> Response:
        return _challenge_response(request, challenge_id)


class AcceptChallenge(StaffView):
    @operation(
        "AcceptChallenge",
        "Show a challenge publicly beside the score",
        answer=ChallengeSerializer,
        takes=ChallengeDecisionSerializer,
    )
    def post(self, request: Request, challenge_id: int) -> Response:
        body = self.validated_body(ChallengeDecisionSerializer)
        challenges.accept_challenge(challenge_id, body["reason"])
        return _challenge_response(request, challenge_id)


class RetractChallenge(StaffView):
    @operation(
        "RetractChallenge",
        "Take back the acceptance of a challenge",
        answer=ChallengeSerializer,
        takes=ChallengeDecisionSerializer,
    )
    def post(self, request: Request, challenge_id: int) -> Response:
        body = self.validated_body(ChallengeDecisionSerializer)
        challenges.retract_challenge(challenge_id, body["reason"])
        return _challenge_response(request, challenge_id)

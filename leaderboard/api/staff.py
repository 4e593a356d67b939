"""Defines the base classes of the API's routes for staff and submitters."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import BasePermission, IsAdminUser
from rest_framework.request import Request
from rest_framework.views import APIView

from leaderboard.api.fields import ERROR_SERIALIZER
from leaderboard.models import Team

ViewMethod = TypeVar("ViewMethod", bound=Callable[..., Any])

_ERROR_STATUSES = (400, 401, 403, 404)


# StrictSerializer and StaffView have no docstrings, because the API's OpenAPI schema would show a base
# class's docstring as the description of every subclass that has none.
class StrictSerializer(serializers.Serializer[Any]):
    def to_internal_value(self, data: Any) -> Any:
        """Refuses unknown keys. REST framework would silently drop a misspelt option."""
        if isinstance(data, dict):
            unknown_keys = set(data) - {*self.fields, "csrfmiddlewaretoken"}
            if unknown_keys:
                message = f"There is no such option. Use: {', '.join(self.fields)}."
                raise serializers.ValidationError({key: [message] for key in sorted(unknown_keys)})
        return super().to_internal_value(data)


@method_decorator(never_cache, name="dispatch")
class StaffView(GenericAPIView[Any]):
    permission_classes: Sequence[type[BasePermission]] = [IsAdminUser]

    def validated_body(self, serializer_class: type[StrictSerializer]) -> dict[str, Any]:
        """Returns the validated values of the keys that the request's body has."""
        if len(self.request.FILES.getlist("file")) > 1:
            raise serializers.ValidationError({"file": ["Send one file at a time."]})
        serializer = serializer_class(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        # REST framework fills in False for a boolean that a form omits. Such a key is dropped, so that the
        # view can tell an option that was not given from one that was set to false.
        return {key: value for key, value in serializer.validated_data.items() if key in self.request.data}


class IsStaffOrSubmitter(BasePermission):
    def has_permission(self, request: Request, view: APIView) -> bool:
        return request.user.is_staff or Team.objects.of(request.user) is not None


# This view lets in every team's submitters, so a subclass must limit each to what their team may see.
class StaffOrSubmitterView(StaffView):
    permission_classes = [IsStaffOrSubmitter]


def operation(
    name: str, summary: str, answer: Any, takes: Any = None, status: int = 200
) -> Callable[[ViewMethod], ViewMethod]:
    """Returns a decorator that describes a view's method in the schema.

    `name` is the operation's id. `answer` is the serializer of a successful response, which comes with
    `status`, and `takes` is the serializer of the request's body.
    """
    responses = {status: answer} | dict.fromkeys(_ERROR_STATUSES, ERROR_SERIALIZER)
    return extend_schema(operation_id=name, summary=summary, request=takes, responses=responses)

"""Serves the public history of publications and corrections."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from leaderboard.api import fields
from leaderboard.api.base import ListView
from leaderboard.api.paging import Pagination
from leaderboard.models import Event
from leaderboard.queries.history import PublicEvent, find_test_list, history, public_events


class EventChangeSerializer(serializers.Serializer[Any]):
    field = serializers.CharField(help_text="What changed, such as `board`, `model` or `pass_rate`.")
    before = serializers.CharField(help_text="The old value, worded as on the history's page.")
    after = serializers.CharField(help_text="The new value, worded as on the history's page.")


class EventSerializer(serializers.Serializer[Any]):
    time = serializers.DateTimeField()
    kind = fields.one_of(Event.Kind.values)
    run = fields.Text(
        source="run.id", help_text="The run's id. Null if the entry names no run, or if the run is withdrawn."
    )
    task = fields.Text(
        source="task.id", help_text="The task's id. Null if the entry concerns no task, or several."
    )
    snapshot = fields.Text(source="snapshot.name", help_text="The snapshot that was frozen, if any.")
    detail = fields.Text(help_text="The site's own description of what happened.")
    reason = fields.Text(help_text="The reason that was given for the change, if any.")
    changes = EventChangeSerializer(many=True, help_text="Empty where no old and new values were recorded.")
    tests_url = serializers.SerializerMethodField(
        help_text="The address that lists the tests which this entry struck, or whose strikes it undid. "
        "Null if the entry has no list of tests."
    )

    def get_tests_url(self, event: PublicEvent) -> str | None:
        if not event.has_test_list:
            return None
        return reverse("api:history-tests", args=[event.id], request=self.context["request"])


class EventTestsSerializer(serializers.Serializer[Any]):
    task = serializers.CharField(source="task_id")
    kind = fields.one_of([Event.Kind.STRUCK, Event.Kind.UNSTRUCK])
    tests = fields.string_list()


class ListHistory(ListView):
    """Publications and corrections, newest first."""

    serializer_class = EventSerializer
    pagination_class = Pagination  # type: ignore[assignment]

    def get(self, request: Request) -> Response:
        events = public_events(self.paginate_queryset(history()) or ())
        return self.get_paginated_response(self.get_serializer(events, many=True).data)


class ListHistoryTests(ListView):
    """The tests that one entry in the history struck, or whose strikes it undid, by task."""

    serializer_class = EventTestsSerializer
    pagination_class = Pagination  # type: ignore[assignment]

    def get(self, request: Request, event_id: int) -> Response:
        _, strike_details = find_test_list(event_id)
        page_of_details = self.paginate_queryset(strike_details)
        return self.get_paginated_response(self.get_serializer(page_of_details, many=True).data)

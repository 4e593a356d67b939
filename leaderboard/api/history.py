"""Serves the public history of publications and corrections."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api import fields
from leaderboard.api.base import ListView
from leaderboard.api.paging import Pagination
from leaderboard.models import Event
from leaderboard.queries.history import PublicEvent, history


class EventSerializer(serializers.Serializer[Any]):
    time = serializers.DateTimeField()
    kind = fields.one_of(Event.Kind.values)
    run = fields.Text(source="run.id", help_text="Null also where the run is withdrawn.")
    task = fields.Text(source="task.id")
    detail = fields.Text()
    reason = fields.Text()


class ListHistory(ListView):
    """Publications and corrections, newest first."""

    serializer_class = EventSerializer
    pagination_class = Pagination  # type: ignore[assignment]

    def get(self, request: Request) -> Response:
        page_of_events = self.paginate_queryset(history()) or ()
        events = [PublicEvent.from_event(event) for event in page_of_events]
        return self.get_paginated_response(self.get_serializer(events, many=True).data)

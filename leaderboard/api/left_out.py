"""Describes the rows that a ranking leaves out."""

from typing import Any

from rest_framework import serializers

from leaderboard.api import fields
from leaderboard.queries.analysis.left_out import LeftOutReason


class RowLabelSerializer(serializers.Serializer[Any]):
    configuration = serializers.CharField()
    name = serializers.CharField()
    provider = fields.Text()
    runs = fields.string_list()
    rank = fields.nullable_integer(help_text="Its rank on the whole board.")
    page = serializers.CharField()


class LeftOutSerializer(serializers.Serializer[Any]):
    who = RowLabelSerializer()
    reason = fields.one_of(LeftOutReason)
    explanation = serializers.CharField()

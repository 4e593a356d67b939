"""Defines the fields that the serializers share. An unknown value is null, never "" or a missing key."""

from collections.abc import Iterable
from typing import Any

from drf_spectacular.utils import inline_serializer
from rest_framework import serializers

from leaderboard.core.flags import FlagCode

ERROR_SERIALIZER = inline_serializer(
    "Error", fields={"detail": serializers.CharField(), "errors": serializers.DictField(required=False)}
)


class Text(serializers.CharField):
    """A string field that gives null in place of an empty string."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: Any) -> Any:
        return str(value) or None


class Simulated(serializers.BooleanField):
    """Tells whether `context["board"]` is simulated. It reads nothing from the object being serialized."""

    def __init__(self) -> None:
        super().__init__(source="*", help_text="True if the figures are invented sample data.")

    def to_representation(self, value: Any) -> bool:
        return bool(self.context["board"].simulated)


def nullable_float(source: str | None = None, help_text: str | None = None) -> serializers.FloatField:
    """Returns a field for a float that may be null."""
    return serializers.FloatField(source=source, allow_null=True, help_text=help_text)


def nullable_integer(source: str | None = None, help_text: str | None = None) -> serializers.IntegerField:
    """Returns a field for an integer that may be null."""
    return serializers.IntegerField(source=source, allow_null=True, help_text=help_text)


def one_of(values: Iterable[str], **options: Any) -> serializers.CharField:
    """Returns a string field whose description lists its values.

    It is not an enum in the schema, because a generated client would reject values that a later release adds.
    """
    return serializers.CharField(help_text=f"One of: {', '.join(values)}. More may be added.", **options)


def string_list(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


class FlagSerializer(serializers.Serializer[Any]):
    code = one_of(FlagCode)
    message = serializers.CharField()


def figures(source: str) -> dict[str, Any]:
    """Returns the fields of the figures that are at the dotted path `source` in the serialized item."""
    return {
        "resolved": nullable_float(
            f"{source}.resolved", "Percent of the board's tasks where every test passes."
        ),
        "almost": nullable_float(
            f"{source}.almost", "Percent of the board's tasks where at least 95% of tests pass."
        ),
        "pass_rate": nullable_float(f"{source}.pass_rate", "The mean task score, as a percentage."),
        "tasks_attempted": nullable_integer(f"{source}.tasks_attempted"),
        "cost_per_task": nullable_float(f"{source}.cost_per_task", "US dollars."),
        "calls_per_task": nullable_float(f"{source}.calls_per_task"),
        "tasks_with_cost": nullable_integer(f"{source}.tasks_with_cost"),
        "tasks_with_calls": nullable_integer(f"{source}.tasks_with_calls"),
    }


def configuration_outline(source: str) -> dict[str, Any]:
    """Returns the fields that a ranking shows of the configuration at the dotted path `source`."""
    return {
        "model": serializers.CharField(source=f"{source}.model"),
        "provider": Text(source=f"{source}.provider"),
        "agent": Text(source=f"{source}.agent"),
        "effort": Text(source=f"{source}.effort"),
        "open_weights": serializers.BooleanField(source=f"{source}.open_weights", allow_null=True),
        "human": serializers.BooleanField(source=f"{source}.is_human"),
        "departures": string_list(
            source=f"{source}.departures",
            help_text="How the set-up is stated to differ from the standard one.",
        ),
        "standard_setup": serializers.BooleanField(
            source=f"{source}.has_standard_set_up",
            allow_null=True,
            help_text="Null if no departure is known, but part of the set-up is not stated.",
        ),
    }

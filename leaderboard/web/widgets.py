"""Defines the form widgets that the staff pages and the admin share."""

from typing import Any

from django import forms


class YesNoOrNotStated(forms.NullBooleanSelect):
    """A menu for a fact that may be unknown. A checkbox would turn an unknown fact into a No."""

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(attrs)
        self.choices = [("unknown", "Not stated"), ("true", "Yes"), ("false", "No")]

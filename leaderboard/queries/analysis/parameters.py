"""Defines what the analyses take from a query string, on a page and in the API alike."""

from django import forms

from leaderboard.queries.filtering import Parameters

_DEFAULT_THRESHOLD_PERCENT = 95.0


class ThresholdParameters(Parameters):
    """Reads `?threshold=`, the score at or above which the distribution counts a task."""

    threshold = forms.FloatField(
        required=False,
        min_value=0,
        max_value=100,
        help_text=f"A percentage: {_DEFAULT_THRESHOLD_PERCENT:g} by default.",
    )

    @property
    def percent(self) -> float:
        threshold = self.cleaned_data["threshold"]
        return _DEFAULT_THRESHOLD_PERCENT if threshold is None else float(threshold)


class RunPairParameters(Parameters):
    """Reads `?a=` and `?b=`, the ids of the two runs to compare."""

    a = forms.CharField(help_text="A run's id.")
    b = forms.CharField(help_text="Another run's id.")

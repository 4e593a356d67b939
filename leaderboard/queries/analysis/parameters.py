"""What the analyses take from a query string, on a page and in the API alike."""

from django import forms

from leaderboard.queries.filtering import Parameters


class ThresholdParameters(Parameters):
    threshold = forms.FloatField(
        required=False, min_value=0, max_value=100, help_text="A percentage: 95 by default."
    )

    @property
    def percent(self) -> float:
        return 95.0 if (given := self.cleaned_data["threshold"]) is None else float(given)


class PairParameters(Parameters):
    a = forms.CharField(help_text="A run's id.")
    b = forms.CharField(help_text="Another run's id.")

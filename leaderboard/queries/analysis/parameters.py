"""Defines what the analyses take from a query string, on a page and in the API alike."""

from dataclasses import replace
from operator import attrgetter
from typing import Any

from django import forms

from leaderboard.queries.analysis.health import Health
from leaderboard.queries.analysis.lenses import ChangedResult
from leaderboard.queries.filtering import AnyText, Listing, OneOf, Parameters

# These are the fields of `Health` that are lists, which a reader can search and page through. `modules` has
# the test modules with tests that no run passes.
HEALTH_LISTS = ("near_misses", "surprises", "modules")
_DEFAULT_THRESHOLD_PERCENT = 95.0


class ThresholdParameters(Parameters):
    """Reads `?threshold=`, for the analysis that ranks rows by how many tasks reach at least that score."""

    threshold = forms.FloatField(
        required=False,
        min_value=0,
        max_value=100,
        help_text=f"The score that a task must reach to be counted, as a percentage. "
        f"It is {_DEFAULT_THRESHOLD_PERCENT:g} by default.",
    )

    @property
    def percent(self) -> float:
        threshold = self.cleaned_data["threshold"]
        return _DEFAULT_THRESHOLD_PERCENT if threshold is None else float(threshold)


class HealthListing(Listing[Any]):
    """Applies one search to all of `HEALTH_LISTS`. The docstring of `Health` says what each list holds."""

    columns = {"task": attrgetter("task")}

    # The page shows only the start of all three lists, and the API only the start of `modules`. With
    # `?whole=modules`, for example, the page paginates that list, and the API returns all of it.
    whole = OneOf(HEALTH_LISTS, "The list to return in full. The API otherwise shortens only `modules`.")

    def searchable_text(self, item: Any) -> str:
        return str(item.searchable_text)

    def filtered_health(self, health: Health) -> Health:
        """Returns a copy whose lists have only the matching items. Only `module_count` is counted again."""
        modules = self.apply(health.modules)
        return replace(
            health,
            surprises=self.apply(health.surprises),
            module_count=len(modules),
            modules=modules,
            near_misses=self.apply(health.near_misses),
        )


class ChangedResultListing(Listing[ChangedResult]):
    """Lists the results whose scores a lens changes."""

    columns = {
        "task": attrgetter("change.task"),
        "before": attrgetter("change.official_score"),
        "after": attrgetter("change.score"),
        "change": attrgetter("difference"),
    }
    filters = {"configuration": attrgetter("who.configuration")}

    configuration = AnyText("A configuration's slug.")

    def searchable_text(self, item: ChangedResult) -> str:
        return f"{item.change.task} {item.change.run} {item.who.name}"


class RunPairParameters(Parameters):
    """Reads `?a=` and `?b=`, which name the two rows to compare."""

    a = forms.CharField(help_text="A run's or a draft's id, or `mean:` and a configuration's slug.")
    b = forms.CharField(help_text="Another run or mean, in the same form.")

"""Reads search, filters and ordering from a query string, and applies them to a list in memory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any, ClassVar, Generic, Self, TypeVar

from django import forms
from django.core.exceptions import ValidationError

from leaderboard.core.errors import LeaderboardError

Item = TypeVar("Item")

_MAX_PARAMETER_LENGTH = 4000
_BOOLEAN_ALIASES = {"1": "true", "0": "false"}


class InvalidQueryError(LeaderboardError):
    """A query string is not valid. `errors` has the messages for each parameter."""

    def __init__(self, errors: Mapping[str, Sequence[str]]) -> None:
        super().__init__(*(f"{parameter}: {' '.join(messages)}" for parameter, messages in errors.items()))
        self.errors = errors


class OneOf(forms.CharField):
    """Takes one of a fixed list of values, in any letter case. It cleans to None if it is left out."""

    def __init__(self, values: Iterable[str], help_text: str) -> None:
        super().__init__(required=False, help_text=help_text)
        self.values = [str(value) for value in values]

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        return self._allowed_value(text) if text else None

    def _allowed_value(self, text: str) -> str:
        if text.lower() not in self.values:
            raise ValidationError(f"Use one of: {', '.join(self.values)}.")
        return text.lower()


class AnyOf(OneOf):
    """Takes a set of values from a fixed list, separated by commas or given by repeating the parameter."""

    # This widget reads every occurrence of a parameter, where the default one reads only the last.
    widget = forms.MultipleHiddenInput

    def clean(self, value: Any) -> Any:
        comma_separated = ",".join(value or ())
        texts = [text.strip() for text in comma_separated.split(",")]
        values = {self._allowed_value(text) for text in texts if text}
        return values or None


class TrueOrFalse(OneOf):
    """Takes true or false, or 1 or 0. It cleans to None if it is left out."""

    def __init__(self, help_text: str) -> None:
        super().__init__(["true", "false"], help_text)

    def clean(self, value: Any) -> Any:
        text = super().clean(_BOOLEAN_ALIASES.get(value, value))
        return None if text is None else text == "true"


class AnyText(forms.CharField):
    """Takes free text, once for each time the parameter is repeated. It cleans to a case-folded set."""

    widget = forms.MultipleHiddenInput

    def __init__(self, help_text: str) -> None:
        super().__init__(required=False, max_length=_MAX_PARAMETER_LENGTH, help_text=help_text)

    def clean(self, value: Any) -> Any:
        texts = set()
        for raw_text in value or ():
            text = super().clean(raw_text)
            if text:
                texts.add(text.casefold())
        return texts or None


class Parameters(forms.Form):
    """A form that is filled in from a query string. It is bound even when the query string is empty."""

    def __init__(self, query: Mapping[str, Any] | None = None, prefix: str | None = None) -> None:
        super().__init__({} if query is None else query, prefix=prefix)

    @classmethod
    def from_query(cls, query: Mapping[str, Any], prefix: str | None = None) -> Self:
        """Returns the valid form, or raises InvalidQueryError. A prefix keeps two forms on a page apart."""
        form = cls(query, prefix)
        if form.is_valid():
            return form
        errors = {}
        for parameter, messages in form.errors.items():
            errors[parameter] = [str(message) for message in messages]
        raise InvalidQueryError(errors)


class Listing(Parameters, Generic[Item]):
    """A form that searches, filters and sorts a list of one kind of item.

    A page and its API route share one listing, so they cannot disagree.
    """

    # `columns` maps each name that `ordering` accepts to a function that gives an item's value in that
    # column. An item whose value is None or "" is sorted last.
    columns: ClassVar[Mapping[str, Callable[[Any], Any]]]
    # `filters` maps the name of a form field to a function that gives an item's value, or its list of values.
    # An item is kept if any of its values is among those that the field was given.
    filters: ClassVar[Mapping[str, Callable[[Any], Any]]] = {}

    search = AnyText("Words that must all appear, in any letter case.")

    def __init__(self, query: Mapping[str, Any] | None = None, prefix: str | None = None) -> None:
        super().__init__(query, prefix)
        orderings = []
        for column in self.columns:
            orderings += [column, f"-{column}"]
        self.fields["ordering"] = OneOf(
            orderings, "The column to sort by. A leading minus reverses the order. Unknown values come last."
        )

    def searchable_text(self, item: Item) -> str:
        """Returns the text in which `search` looks for its words."""
        raise NotImplementedError

    def search_among(self, items: list[Item], searches: set[str]) -> list[Item]:
        """Returns the items whose searchable text has every word of the searches, which are case-folded."""
        words = set(" ".join(searches).split())
        return [item for item in items if _has_all_words(self.searchable_text(item), words)]

    @property
    def is_filtered(self) -> bool:
        """Returns whether a search or a filter is set."""
        return any(self.cleaned_data[name] is not None for name in ("search", *self.filters))

    def apply(self, items: Iterable[Item]) -> list[Item]:
        """Returns the matching items in order. Items that sort alike keep the order in which they came."""
        matching = list(items)
        if self.cleaned_data["search"]:
            matching = self.search_among(matching, self.cleaned_data["search"])

        for name, value_of in self.filters.items():
            wanted = self.cleaned_data[name]
            if wanted is not None:
                wanted_values = wanted if isinstance(wanted, set) else {wanted}
                matching = [item for item in matching if _has_any(value_of(item), wanted_values)]

        ordering = self.cleaned_data["ordering"]
        return self._sorted(matching, ordering) if ordering else matching

    def _sorted(self, items: list[Item], ordering: str) -> list[Item]:
        """Sorts by the column that `ordering` names. Unknown values come last, in either direction."""
        value_of = self.columns[ordering.lstrip("-")]
        values_and_items = []
        items_without_value = []
        for item in items:
            value = _case_folded(value_of(item))
            if value in (None, ""):
                items_without_value.append(item)
            else:
                values_and_items.append((value, item))
        values_and_items.sort(key=itemgetter(0), reverse=ordering.startswith("-"))
        return [item for _, item in values_and_items] + items_without_value


def _has_all_words(text: str, words: Iterable[str]) -> bool:
    folded_text = text.casefold()
    return all(word in folded_text for word in words)


def _has_any(value_or_values: Any, wanted_values: set[Any]) -> bool:
    values = value_or_values if isinstance(value_or_values, list) else [value_or_values]
    return not wanted_values.isdisjoint(map(_case_folded, values))


def _case_folded(value: Any) -> Any:
    return value.casefold() if isinstance(value, str) else value

"""Search, filters and ordering, read from a query string. A page and its API route share one listing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

from django import forms
from django.core.exceptions import ValidationError

from leaderboard.core.errors import LeaderboardError

T = TypeVar("T")


class InvalidQueryError(LeaderboardError):
    def __init__(self, errors: Mapping[str, Sequence[str]]) -> None:
        super().__init__(*(f"{name}: {' '.join(messages)}" for name, messages in errors.items()))
        self.errors = errors


class OneOf(forms.CharField):
    def __init__(self, values: Iterable[str], help_text: str) -> None:
        super().__init__(required=False, help_text=help_text)
        self.values = list(map(str, values))

    def clean(self, value: Any) -> Any:
        return self.checked(text) if (text := super().clean(value)) else None

    def checked(self, text: str) -> str:
        if text.lower() not in self.values:
            raise ValidationError(f"Use one of: {', '.join(self.values)}.")
        return text.lower()


class AnyOf(OneOf):
    """Several values, separated by commas or given by repeating the parameter."""

    widget = forms.MultipleHiddenInput

    def clean(self, value: Any) -> Any:
        return {
            self.checked(part.strip()) for part in ",".join(value or ()).split(",") if part.strip()
        } or None


class Truth(OneOf):
    def __init__(self, help_text: str) -> None:
        super().__init__(["true", "false"], help_text)

    def clean(self, value: Any) -> Any:
        text = super().clean({"1": "true", "0": "false"}.get(value, value))
        return None if text is None else text == "true"


class Name(forms.CharField):
    """Any text. Repeating the parameter gives several."""

    widget = forms.MultipleHiddenInput

    def __init__(self, help_text: str) -> None:
        super().__init__(required=False, max_length=4000, help_text=help_text)

    def clean(self, value: Any) -> Any:
        return {text.casefold() for text in map(super().clean, value or ()) if text} or None


class Parameters(forms.Form):
    def __init__(self, query: Mapping[str, Any] | None = None, prefix: str | None = None) -> None:
        super().__init__(query or {}, prefix=prefix)

    @classmethod
    def of(cls, query: Mapping[str, Any], prefix: str | None = None) -> Self:
        """A prefix keeps two sets of parameters on one page apart."""
        if not (given := cls(query, prefix)).is_valid():
            raise InvalidQueryError({name: list(map(str, found)) for name, found in given.errors.items()})
        return given


class Listing(Parameters, Generic[T]):
    # An item's value for each way to sort it. None and "" are unknown.
    columns: ClassVar[Mapping[str, Callable[[Any], Any]]]
    # An item's value, or its list of values, for each field that filters.
    filters: ClassVar[Mapping[str, Callable[[Any], Any]]] = {}

    search = Name("Words that must all appear, in any letter case.")

    def __init__(self, query: Mapping[str, Any] | None = None, prefix: str | None = None) -> None:
        super().__init__(query, prefix)
        orders = [sign + column for column in self.columns for sign in ("", "-")]
        self.fields["ordering"] = OneOf(
            orders, "The column to sort by; a minus reverses it. Unknown comes last."
        )

    def text_of(self, item: T) -> str:
        raise NotImplementedError

    @property
    def narrows(self) -> bool:
        return any(self.cleaned_data[name] is not None for name in ("search", *self.filters))

    def apply(self, items: Iterable[T]) -> list[T]:
        """Items that sort alike keep the order in which they came."""
        kept = list(items)
        for name, value_of in self.filters.items():
            if (wanted := self.cleaned_data[name]) is not None:
                kept = [item for item in kept if _matches(value_of(item), wanted)]
        if words := set(" ".join(self.cleaned_data["search"] or ()).split()):
            kept = [item for item in kept if _has_all(self.text_of(item).casefold(), words)]
        return self._sorted(kept, order) if (order := self.cleaned_data["ordering"]) else kept

    def _sorted(self, items: list[T], order: str) -> list[T]:
        pairs = [(_folded(self.columns[order.lstrip("-")](item)), item) for item in items]
        known = [pair for pair in pairs if pair[0] not in (None, "")]
        known.sort(key=lambda pair: pair[0], reverse=order.startswith("-"))
        return [item for _, item in known] + [item for value, item in pairs if value in (None, "")]


def _has_all(text: str, words: Iterable[str]) -> bool:
    return all(word in text for word in words)


def _matches(value: Any, wanted: Any) -> bool:
    values = map(_folded, value if isinstance(value, list) else [value])
    return not (wanted if isinstance(wanted, set) else {wanted}).isdisjoint(values)


def _folded(value: Any) -> Any:
    return value.casefold() if isinstance(value, str) else value

"""The controls of a listing. Their state lives in the address, so they need no script."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import template
from django.core.paginator import Page
from django.http import QueryDict
from django.utils.html import format_html

from leaderboard.queries import links
from leaderboard.queries.filtering import Listing

register = template.Library()

for function in (
    links.run_url,
    links.row_url,
    links.task_url,
    links.tasks_url,
    links.result_url,
    links.outcome_url,
    links.task_test_url,
):
    register.simple_tag(function)


def _query(context: template.Context) -> QueryDict:
    query: QueryDict = context["request"].GET.copy()
    return query


def _sorting(context: template.Context, column: str, first: str) -> tuple[str, str | None]:
    """The address that sorts by a column, and the direction in which it is sorted now."""
    listing: Listing[Any] = context["listing"]
    current = listing.cleaned_data["ordering"] or context.get("default_ordering")
    direction = {column: "ascending", f"-{column}": "descending"}.get(current or "")
    descending = direction == "ascending" if direction else first == "desc"
    query = _query(context)
    query[listing.add_prefix("ordering")] = f"-{column}" if descending else column
    if not listing.prefix:
        query.pop("page", None)
    return f"?{query.urlencode()}" + (f"#{anchor}" if (anchor := context.get("anchor")) else ""), direction


@register.inclusion_tag("controls/sort_header.html", takes_context=True)
def sort_header(
    context: template.Context, column: str, label: str, first: str = "asc", **more: str
) -> dict[str, Any]:
    """`first` is the direction of the first click. `more` may have a `hint` and a CSS class, `css`."""
    href, direction = _sorting(context, column, first)
    return {"label": label, "href": href, "direction": direction, **more}


@register.simple_tag(takes_context=True)
def sort_link(context: template.Context, column: str, label: str, first: str = "asc") -> str:
    return format_html('<a href="{}" rel="nofollow">{}</a>', _sorting(context, column, first)[0], label)


@register.inclusion_tag("controls/select.html", takes_context=True)
def select(context: template.Context, name: str, label: str, options: Iterable[str]) -> dict[str, Any]:
    """`options` are values, or a mapping from values to labels."""
    labels = dict(options) if isinstance(options, Mapping) else {value: value for value in options}
    asked = ",".join(filter(None, _query(context).getlist(name)))
    chosen = next((value for value in labels if value.casefold() == asked.casefold()), asked)
    if chosen:
        labels.setdefault(chosen, chosen)
    return {"name": name, "label": label, "options": labels.items(), "chosen": chosen}


@register.inclusion_tag("controls/form_end.html", takes_context=True)
def form_end(context: template.Context, *shown: str) -> dict[str, Any]:
    """The buttons, and hidden fields for every parameter that the form does not show."""
    listing: Listing[Any] = context["listing"]
    query = _query(context)
    query.pop("page", None)
    hidden = [
        (name, value) for name, values in query.lists() if name not in ("search", *shown) for value in values
    ]
    for name in ("search", *listing.filters):
        query.pop(name, None)
    clear = f"{context['request'].path}?{query.urlencode()}".rstrip("?") if listing.narrows else None
    return {"hidden": hidden, "clear": clear, "anchor": context.get("anchor")}


@register.inclusion_tag("controls/pager.html", takes_context=True)
def pager(context: template.Context, page: "Page[Any]") -> dict[str, Any]:
    numbers = page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1)
    return {"page": page, "numbers": numbers, "request": context["request"], "anchor": context.get("anchor")}

"""Defines the template tags for links, long names and the controls that sort, filter and page a list."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django import template
from django.core.paginator import Page, Paginator
from django.http import QueryDict
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe

from leaderboard.queries import links
from leaderboard.queries.filtering import Listing
from leaderboard.web.pages import PAGE_SIZE

register = template.Library()

# This matches where a long name may wrap: after a separator (_ . / :), or after the last of several in a row.
# It does not match inside a number like 4.5.
_AFTER_SEPARATORS = re.compile(r"(?<=[_./:])(?![_./:\s]|$)(?!(?<=\d[.:])\d)")

register.simple_tag(links.run_url, name="run_url")
register.simple_tag(links.row_url, name="row_url")
register.simple_tag(links.configuration_url, name="configuration_url")
register.simple_tag(links.run_route_url, name="run_route_url")
register.simple_tag(links.comparison_url, name="comparison_url")
register.simple_tag(links.task_url, name="task_url")
register.simple_tag(links.tasks_url, name="tasks_url")
register.simple_tag(links.result_url, name="result_url")
register.simple_tag(links.counted_tests_url, name="counted_tests_url")
register.simple_tag(links.search_url, name="search_url")
register.simple_tag(links.outcome_url, name="outcome_url")
register.simple_tag(links.solution_url, name="solution_url")
register.simple_tag(links.step_url, name="step_url")
register.simple_tag(links.signal_steps_url, name="signal_steps_url")
register.simple_tag(links.task_test_url, name="task_test_url")


@register.filter
def breakable(identifier: object) -> str:
    """Lets a long id or test name wrap after its separators. A browser already wraps after a hyphen."""
    parts = _AFTER_SEPARATORS.split(str(identifier))
    return format_html_join(mark_safe("<wbr>"), "{}", ([part] for part in parts))


@register.inclusion_tag("controls/sort_header.html", takes_context=True)
def sort_header(
    context: template.Context,
    column: str,
    label: str,
    first_click: str = "asc",
    hint: str = "",
    css: str = "",
) -> dict[str, Any]:
    """Renders a column's header as a link that sorts the table by that column.

    `first_click` is "asc" or "desc": the order that the link gives if the table is not yet sorted by it.
    `hint` is small print for the label, such as "all tests pass". `css` has the cell's CSS classes.
    """
    return {
        "label": label,
        "href": _sort_url(context, column, first_click),
        "direction": _current_direction(context, column),
        "hint": hint,
        "css": css,
    }


@register.simple_tag(takes_context=True)
def sort_link(context: template.Context, column: str, label: str, first_click: str = "asc") -> str:
    """Renders a link that sorts by a column, for a column that a narrow screen hides."""
    return format_html('<a href="{}" rel="nofollow">{}</a>', _sort_url(context, column, first_click), label)


@register.inclusion_tag("controls/select.html", takes_context=True)
def select(context: template.Context, name: str, label: str, options: Iterable[str]) -> dict[str, Any]:
    """Renders a filter's menu. `options` is a mapping from values to labels, or just the values."""
    labels = dict(options) if isinstance(options, Mapping) else {value: value for value in options}
    requested_value = ",".join(value for value in context["request"].GET.getlist(name) if value)
    matching_values = [value for value in labels if value.casefold() == requested_value.casefold()]
    selected_value = matching_values[0] if matching_values else requested_value
    if selected_value:
        # The query string may have a value that the menu lacks, such as "a,b". The menu must still show it.
        labels.setdefault(selected_value, selected_value)
    return {"name": name, "label": label, "options": labels.items(), "selected_value": selected_value}


@register.inclusion_tag("controls/form_end.html", takes_context=True)
def form_end(context: template.Context, *menu_names: str) -> dict[str, Any]:
    """Renders a filter form's buttons, and hidden fields that carry over the page's other query parameters.

    `menu_names` are the parameters that the form's own menus set. Those and `search` get no hidden field.
    """
    listing: Listing[Any] = context["listing"]
    query = _copy_of_query(context)
    # A change of filters leads back to the first page.
    query.pop("page", None)

    hidden_fields = []
    for name, values in query.lists():
        if name != "search" and name not in menu_names:
            hidden_fields += [(name, value) for value in values]

    clear_url = None
    if listing.is_filtered:
        for name in ("search", *listing.filters):
            query.pop(name, None)
        clear_url = f"{context['request'].path}?{query.urlencode()}".rstrip("?")
    return {"hidden_fields": hidden_fields, "clear_url": clear_url, "anchor": context.get("anchor")}


@register.simple_tag(takes_context=True)
def page_of(
    context: template.Context, rows: Sequence[Any], parameter: str = "page", whole: bool = False
) -> "Page[Any]":
    """Returns the page of the rows that the query parameter asks for. With `whole`, one page has them all."""
    page_size = max(len(rows), PAGE_SIZE) if whole else PAGE_SIZE
    return Paginator(rows, page_size).get_page(context["request"].GET.get(parameter))


@register.inclusion_tag("controls/pager.html", takes_context=True)
def pager(context: template.Context, page: "Page[Any]", parameter: str = "page") -> dict[str, Any]:
    """Renders the links to other pages. A second table on one page needs a `parameter` of its own."""

    def url_of(number: int | str) -> str:
        query = _copy_of_query(context)
        query[parameter] = str(number)
        return _url_with_anchor(context, query)

    numbers = page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1)
    return {
        "page": page,
        "numbers_and_urls": [(number, url_of(number)) for number in numbers],
        "previous_url": url_of(page.number - 1),
        "next_url": url_of(page.number + 1),
    }


def _copy_of_query(context: template.Context) -> QueryDict:
    query: QueryDict = context["request"].GET.copy()
    return query


def _current_direction(context: template.Context, column: str) -> str | None:
    """Returns the column's value of aria-sort, or None if the table is not sorted by it."""
    ordering = context["listing"].cleaned_data["ordering"] or context.get("default_ordering")
    if ordering == column:
        return "ascending"
    if ordering == f"-{column}":
        return "descending"
    return None


def _sort_url(context: template.Context, column: str, first_click: str) -> str:
    """Returns the URL that sorts by the column. If the table is already sorted by it, the order flips."""
    listing: Listing[Any] = context["listing"]
    current_direction = _current_direction(context, column)
    if current_direction is None:
        sorts_descending = first_click == "desc"
    else:
        sorts_descending = current_direction == "ascending"

    query = _copy_of_query(context)
    query[listing.add_prefix("ordering")] = f"-{column}" if sorts_descending else column
    query.pop(listing.add_prefix("page"), None)
    return _url_with_anchor(context, query)


def _url_with_anchor(context: template.Context, query: QueryDict) -> str:
    """Returns a link to this page with the query.

    A template may set `anchor` to the HTML id of its list, so that the link scrolls to that list.
    """
    url = f"?{query.urlencode()}"
    anchor = context.get("anchor")
    return f"{url}#{anchor}" if anchor else url

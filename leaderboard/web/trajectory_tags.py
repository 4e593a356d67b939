"""Defines the template tags of a trajectory's page."""

import re

from django import template
from django.utils.html import escape
from django.utils.http import urlencode
from django.utils.safestring import mark_safe

register = template.Library()

# At most this many matches are highlighted in a text, or a search for one letter would bloat the page.
_MAX_MARKS_IN_TEXT = 200


@register.simple_tag(takes_context=True)
def trajectory_url(context: template.Context, **query: object) -> str:
    """Returns this page's URL with the given query parameters. Of the current ones, only `board` is kept."""
    request = context["request"]
    query["board"] = request.GET.get("board")
    given_values = {name: str(value) for name, value in query.items() if value}
    return f"{request.path}?{urlencode(given_values)}".removesuffix("?")


@register.filter
def marked(text: str, search: str) -> str:
    """Returns the text as HTML, with a <mark> around each place that matches the search."""
    if not search:
        return text
    parts = re.split(f"({re.escape(search)})", text, maxsplit=_MAX_MARKS_IN_TEXT, flags=re.IGNORECASE)
    # The matches are the parts at odd positions.
    pieces = [
        f"<mark>{escape(part)}</mark>" if index % 2 else escape(part) for index, part in enumerate(parts)
    ]
    return mark_safe("".join(pieces))


@register.filter
def matches_search(text: str, search: str) -> bool:
    """Whether the text contains the search, in any letter case. An empty search matches nothing."""
    return bool(search) and search.casefold() in text.casefold()

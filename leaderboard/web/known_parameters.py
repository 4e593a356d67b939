"""Removes the query parameters that no public view reads, such as `utm_source` or `fbclid`.

Pages are cached by URL, so each link with such a tracking parameter would otherwise miss the cache.
"""

import functools
from collections.abc import Iterator
from urllib.parse import unquote_plus

from django.http import HttpRequest, QueryDict

from leaderboard.queries.filtering import Parameters

# Views and templates read these without a `Parameters` form. A test checks that the list is complete.
_READ_DIRECTLY = frozenset(
    {
        "a",
        "b",
        "board",
        "left_out",
        "modules",
        "name",
        "ordering",
        "page",
        "page_size",
        "run",
        "step",
        "task",
        "tests",
    }
)


def drop_unknown_parameters(request: HttpRequest) -> None:
    """Removes the unknown parameters from the request. The others keep their order and URL encoding."""
    pairs = request.META.get("QUERY_STRING", "").split("&")
    known_pairs = [pair for pair in pairs if is_known(unquote_plus(pair.partition("=")[0]))]
    if len(known_pairs) < len(pairs) and pairs != [""]:
        query_string = "&".join(known_pairs)
        request.META["QUERY_STRING"] = query_string
        # WSGI gives the query's bytes as Latin-1 text.
        request.GET = QueryDict(query_string.encode("latin-1"))


def is_known(name: str) -> bool:
    # If a page has two forms, the parameters of one have a prefix, as in `runs-ordering`.
    name_without_prefix = name.rpartition("-")[2]
    return name_without_prefix in _known_names()


@functools.cache
def _known_names() -> frozenset[str]:
    """Returns the names of the query parameters that any view reads.

    Every `Parameters` form is defined by the time this runs, because loading the routes imports every view.
    """
    return _READ_DIRECTLY.union(*(form.base_fields for form in _subclasses(Parameters)))


def _subclasses(form: type[Parameters]) -> Iterator[type[Parameters]]:
    for subclass in form.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)

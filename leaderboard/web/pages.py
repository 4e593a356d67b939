"""Holds what the public pages share: their decorators and their paging."""

from __future__ import annotations

from collections.abc import Sequence
from functools import wraps
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from leaderboard.queries.filtering import InvalidQueryError
from leaderboard.web.view_caching import View, cached_until_data_changes

PAGE_SIZE = 100


def public_page(view: View) -> View:
    """Makes a view read-only and cached, and answers a query string that is not valid with a 400 page."""

    @require_safe
    @cached_until_data_changes
    @wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, **kwargs)
        except InvalidQueryError as error:
            return render(request, "bad_query.html", {"problems": error.messages}, status=400)

    return wrapper


def public_download(view: View) -> View:
    """Makes a download's view read-only, and gives it an ETag.

    Unlike `public_page`, this does not wait for a turn at costly work. So the view must get its file from
    `web/built_files.py`, which waits for a turn when it has to build the file.
    """
    return require_safe(cached_until_data_changes(view, takes_own_turn=True))


def requested_page(request: HttpRequest, items: Sequence[Any] | QuerySet[Any, Any]) -> Page[Any]:
    """Returns the page of the items that `?page=` asks for. A number out of range gives the last page."""
    return Paginator(items, PAGE_SIZE).get_page(request.GET.get("page"))

"""What the public pages share."""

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
from leaderboard.web.freshness import View, versioned

PAGE_SIZE = 100


def public_page(view: View) -> View:
    @require_safe
    @versioned
    @wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, **kwargs)
        except InvalidQueryError as error:
            return render(request, "bad_query.html", {"problems": error.messages}, status=400)

    return wrapper


def paged(request: HttpRequest, items: Sequence[Any] | QuerySet[Any, Any]) -> Page[Any]:
    return Paginator(items, PAGE_SIZE).get_page(request.GET.get("page"))

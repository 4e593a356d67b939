"""This is the site's WSGI application with one more view, which makes one query and returns fixed bytes."""

from functools import cache

from django.apps import apps
from django.http import HttpResponse
from django.urls import get_resolver, path

from leaderboard.project import wsgi


@cache
def zero_bytes(size):
    return bytes(size)


def fixed_bytes_view(request, size):
    # A cached page makes this one query too.
    apps.get_model("leaderboard.SiteState").current_data_version()
    # Without an ETag, the middleware would slow the baseline by hashing the body.
    return HttpResponse(zero_bytes(size), headers={"ETag": '"fixed"'})


application = wsgi.application
get_resolver().url_patterns.insert(0, path("fixed/<int:size>", fixed_bytes_view))

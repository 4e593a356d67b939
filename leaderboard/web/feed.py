"""Serves the site's history of publications and corrections as an Atom feed."""

import re

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import format_html_join

from leaderboard.core.names import one_line
from leaderboard.queries.feed import feed_entries
from leaderboard.web.pages import public_page

_SITE_NAME = "ProgramBench leaderboard"
# XML forbids these two characters. It also forbids control characters, but `one_line` replaces those.
_NONCHARACTERS = re.compile(r"[\ufffe\uffff]")


@public_page
def atom_feed(request: HttpRequest) -> HttpResponse:
    feed = Atom1Feed(
        title=_SITE_NAME,
        link=request.build_absolute_uri(reverse("history")),
        description="",
        subtitle="Publications and corrections on an independent leaderboard for ProgramBench.",
        language="en",
        author_name=_SITE_NAME,
        feed_url=request.build_absolute_uri(reverse("feed")),
    )
    for entry in feed_entries():
        # Atom1Feed marks a summary as HTML, so users' text is escaped as HTML here. The feed then escapes it
        # again as XML.
        summary = format_html_join("", "<p>{}</p>", ([_xml_text(text)] for text in entry.paragraphs))
        feed.add_item(
            title=_xml_text(entry.title),
            link=request.build_absolute_uri(entry.path),
            description=summary,
            unique_id=entry.id,
            pubdate=entry.time,
            updateddate=entry.time,
            categories=[entry.kind],
        )
    return HttpResponse(feed.writeString("utf-8"), content_type=feed.content_type)


def _xml_text(text: str) -> str:
    return _NONCHARACTERS.sub("\N{REPLACEMENT CHARACTER}", one_line(text))

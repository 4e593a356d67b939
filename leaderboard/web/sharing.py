"""Makes a run's badge and its citation."""

from typing import NamedTuple
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from leaderboard.core.display import percent, shortened
from leaderboard.formats.bibtex import write_bibtex
from leaderboard.queries.links import run_url
from leaderboard.queries.lookups import find_run
from leaderboard.queries.runs import RunSummary, run_summary
from leaderboard.web.pages import public_page

# This is the average width of a letter in the badge. The SVG fits each text to the width computed from it.
_LETTER_WIDTH_PIXELS = 6.3
_PADDING_PIXELS = 7
_MAX_BOARD_NAME_LENGTH = 30


class ShareSnippets(NamedTuple):
    """The badge and the citation that a run's page offers for copying."""

    badge_url: str
    markdown: str
    bibtex: str


class _BadgeSegment(NamedTuple):
    """One of a badge's two coloured boxes. Its measures are in pixels."""

    text: str
    colour: str
    left: int
    width: int
    text_width: int


@public_page
def badge(request: HttpRequest, run_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    name = "ProgramBench"
    if not board.is_official:
        name += f": {shortened(board.name, _MAX_BOARD_NAME_LENGTH)}"
    name_segment = _badge_segment(name, colour="#444b57", left=0)
    score_text = _score_with_caveats(run_summary(run, board))
    score_segment = _badge_segment(score_text, colour="#2a56b8", left=name_segment.width)
    context = {
        "segments": [name_segment, score_segment],
        "width": name_segment.width + score_segment.width,
        "padding": _PADDING_PIXELS,
        "configuration": run.configuration,
    }
    return render(request, "badge.svg", context, content_type="image/svg+xml")


def share_snippets(request: HttpRequest, summary: RunSummary) -> ShareSnippets:
    page_url = run_url(summary.run, summary.board.slug)
    badge_url = reverse("badge", args=[summary.run.id])
    # If the run is shown on a board other than its own, the page's URL has `?board=`. The badge needs it too.
    board_query = urlsplit(page_url).query
    if board_query:
        badge_url += f"?{board_query}"
    absolute_page_url = request.build_absolute_uri(page_url)
    return ShareSnippets(
        badge_url=badge_url,
        markdown=f"[![ProgramBench score]({request.build_absolute_uri(badge_url)})]({absolute_page_url})",
        bibtex=_bibtex(summary, absolute_page_url),
    )


def _badge_segment(text: str, colour: str, left: int) -> _BadgeSegment:
    text_width = round(len(text) * _LETTER_WIDTH_PIXELS)
    return _BadgeSegment(
        text=text, colour=colour, left=left, width=text_width + 2 * _PADDING_PIXELS, text_width=text_width
    )


def _score_with_caveats(summary: RunSummary) -> str:
    """Returns Resolved and Almost as text, followed by any caveats, such as "simulated" or "partial"."""
    figures = summary.scored_run.figures
    phrases = [f"{percent(figures.resolved)} resolved", f"{percent(figures.almost)} almost"]
    if summary.is_draft:
        phrases.append("not published")
    if summary.run.simulated:
        phrases.append("simulated")
    if summary.partial:
        phrases.append("partial")
    # These figures are set only if they differ from the ones shown.
    if summary.figures_without_local_strikes:
        phrases.append("own strikes")
    if summary.run.configuration.departures:
        phrases.append("other set-up")
    if any(flag.code.casts_doubt for flag in summary.scored_run.flags):
        phrases.append("flagged")
    return ", ".join(phrases)


def _bibtex(summary: RunSummary, page_url: str) -> str:
    run = summary.run
    return write_bibtex(
        run.id,
        title=f"{run.configuration} on {summary.board.name}: {_score_with_caveats(summary)}",
        author=run.configuration.submitter or "Anonymous",
        year=run.revision.created.year,
        note=f"Evidence: {run.evidence.label.lower()}. The benchmark: Yang et al., arXiv 2605.03546",
        url=page_url,
    )

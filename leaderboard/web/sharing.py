"""A run's badge and its citation."""

import re

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from leaderboard.core.display import percent, shortened
from leaderboard.queries.links import run_url
from leaderboard.queries.lookups import find_run
from leaderboard.queries.runs import RunSummary, run_summary
from leaderboard.web.pages import public_page

_LETTER_WIDTH, _PADDING = 6.3, 7
_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "{": "(", "}": ")"}


def _claim(summary: RunSummary) -> str:
    """With whatever keeps it from being the plain official figure."""
    figures, run = summary.scored_run.figures, summary.run
    marks = {
        "simulated": run.simulated,
        "partial": summary.partial,
        "own strikes": summary.official,
        "other set-up": run.configuration.departures,
        "flagged": any(flag.code.casts_doubt for flag in summary.scored_run.flags),
    }
    return ", ".join(
        [
            f"{percent(figures.resolved)} resolved",
            f"{percent(figures.almost)} almost",
            *filter(marks.get, marks),
        ]
    )


@public_page
def badge(request: HttpRequest, run_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    name = "ProgramBench" if board.is_official else f"ProgramBench: {shortened(board.name, 30)}"
    parts, left = [], 0
    for text, colour in ((name, "#444b57"), (_claim(run_summary(run, board)), "#2a56b8")):
        length = round(len(text) * _LETTER_WIDTH)
        parts.append(
            {"text": text, "colour": colour, "x": left, "length": length, "width": length + 2 * _PADDING}
        )
        left += length + 2 * _PADDING
    return render(request, "badge.svg", {"parts": parts, "width": left, "padding": _PADDING}, "image/svg+xml")


def sharing(request: HttpRequest, summary: RunSummary) -> dict[str, str]:
    run, board = summary.run, summary.board
    address = run_url(run, board.slug)
    page, image = (
        request.build_absolute_uri(address),
        reverse("badge", args=[run.id]) + "".join(address.partition("?")[1:]),
    )
    title = f"{run.configuration} on {board.name}: {_claim(summary)}"
    fields = {
        "title": f"{{{_tex(title)}}}",
        "author": f"{{{_tex(run.configuration.submitter or 'Anonymous')}}}",
        "year": str(run.revision.created.year),
        "note": f"Evidence: {run.evidence.label.lower()}. The benchmark: Yang et al., arXiv 2605.03546",
        "url": page,
    }
    body = "".join(f"  {key} = {{{value}}},\n" for key, value in fields.items())
    return {
        "image": image,
        "markdown": f"[![ProgramBench score]({request.build_absolute_uri(image)})]({page})",
        "bibtex": f"@misc{{{run.id},\n{body}}}",
    }


def _tex(text: str) -> str:
    return re.sub(r"[\\~^{}&%$#_]", lambda match: _TEX.get(match[0], f"\\{match[0]}"), text)

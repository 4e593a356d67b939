"""Defines the template tags for content that is seen away from the site: images, files and link previews."""

from typing import Any

from django import template
from django.utils.text import slugify

from leaderboard.core.display import shortened
from leaderboard.models import Board
from leaderboard.queries.analysis.left_out import left_out_notes
from leaderboard.queries.bulk_files import has_test_outcomes
from leaderboard.queries.links import run_url
from leaderboard.queries.runs import RunSummary
from leaderboard.queries.score_tables import SIMULATED_NOTE, strike_notes
from leaderboard.queries.standings import count_local_strikes, standings
from leaderboard.web import link_previews
from leaderboard.web.heatmap_image import heatmap_figure
from leaderboard.web.histogram import histogram_figure

register = template.Library()

register.simple_tag(histogram_figure)
register.simple_tag(heatmap_figure)
register.simple_tag(has_test_outcomes)

# A longer title would not fit the image's width.
_MAX_TITLE_LENGTH = 80


@register.inclusion_tag("parts/chart_downloads.html", takes_context=True)
def chart_downloads(
    context: template.Context, figure: dict[str, Any], title: str, figure_id: str
) -> dict[str, Any]:
    """Renders a Plotly figure's JSON, and the buttons that save it.

    The page's context must have a `board`. It may have `left_out_of_image`, which lists the ranking's rows
    that the chart lacks. A note on the saved image then says how many rows are left out, and why.
    """
    board: Board = context["board"]
    title = shortened(title, _MAX_TITLE_LENGTH)
    caveats = [f"Board: {board.name}."]
    if board.simulated:
        title = f"Simulated: {title}"
        caveats.append(SIMULATED_NOTE)
    # Only the ranking page can show the official figures, which ignore this site's own strikes. That page has
    # its standings in the context as `table`.
    without_local_strikes = getattr(context.get("table"), "without_local_strikes", False)
    caveats += strike_notes(count_local_strikes(board), without_local_strikes=without_local_strikes)
    caveats += left_out_notes(context.get("left_out_of_image") or [])
    return {
        "figure": figure,
        "figure_id": figure_id,
        "title": title,
        "caveats": " ".join(caveats),
        "filename": slugify(f"{board.slug} {title}"),
    }


@register.inclusion_tag("parts/open_graph.html", takes_context=True)
def board_open_graph(context: template.Context, board: Board) -> dict[str, str]:
    """Renders the Open Graph <meta> tags, from which other sites build the preview of a link to a board.

    The tags describe the whole ranking, even if the page is filtered.
    """
    return {
        "title": _mark_if_simulated(f"Ranking: {board.name}", board),
        "description": link_previews.board_description(standings(board)),
        "url": context["request"].build_absolute_uri(board.get_absolute_url()),
    }


@register.inclusion_tag("parts/open_graph.html", takes_context=True)
def run_open_graph(context: template.Context, summary: RunSummary) -> dict[str, str]:
    return {
        "title": _mark_if_simulated(f"{summary.run.configuration} on {summary.board.name}", summary.board),
        "description": link_previews.run_description(summary),
        "url": context["request"].build_absolute_uri(run_url(summary.run, summary.board.slug)),
    }


def _mark_if_simulated(title: str, board: Board) -> str:
    return f"Simulated: {title}" if board.simulated else title

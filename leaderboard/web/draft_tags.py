"""Defines the template tags that link to a draft, and that keep drafts in the URL from page to page."""

from django import template
from django.utils.html import format_html_join

from leaderboard.core.draft_ids import is_draft_id
from leaderboard.models import Board, Run, UploadPart
from leaderboard.queries import links
from leaderboard.queries.drafts import draft_as_run

register = template.Library()


@register.simple_tag(takes_context=True)
def draft_of_part(context: template.Context, part: UploadPart) -> Run | None:
    """Returns the part's draft as an unsaved run, so that a template can link to it like any run."""
    return draft_as_run(context["request"].user, part, part.run_id_as_draft)


@register.simple_tag
def ranking_url(board: Board, *runs: Run | list[Run]) -> str:
    """Returns the URL of the board's ranking, showing any drafts among `runs` (runs, or lists of them)."""
    all_runs: list[Run] = []
    for argument in runs:
        all_runs += [argument] if isinstance(argument, Run) else argument
    return links.with_drafts(board.get_absolute_url(), all_runs)


@register.simple_tag(takes_context=True)
def draft_fields(context: template.Context) -> str:
    """Renders a hidden field for each `?draft=` in this page's URL, so that submitting a form keeps them."""
    draft_ids = filter(is_draft_id, context["request"].GET.getlist("draft"))
    return format_html_join("", '<input type="hidden" name="draft" value="{}">', zip(draft_ids))

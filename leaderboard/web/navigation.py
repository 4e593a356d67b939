"""Defines the template tags for moving between boards, and between the views of one board."""

from typing import Any, NamedTuple

from django import template
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlencode

from leaderboard.models import Board, Run
from leaderboard.queries.analysis.offered import offered_analyses
from leaderboard.queries.board_menu import boards_in_menu
from leaderboard.queries.drafts import is_shown_on
from leaderboard.queries.links import with_drafts

register = template.Library()

# A view is one way of looking at a board. These map each view's route name to its label. The main views have
# a tab each, and the others share one menu.
_MAIN_VIEWS = {
    "ranking": "Ranking",
    "uncertainty": "How sure",
    "compare": "Compare",
    "selection": "Your tasks",
}
_OTHER_VIEWS = {
    "distribution": "Distribution",
    "heatmap": "Heatmap",
    "breakdowns": "Breakdowns",
    "behaviour": "Behaviour",
    "lenses": "Lenses",
    "health": "Health",
}
# These views can show drafts among the public rows.
_VIEWS_WITH_DRAFTS = ("ranking", "compare", "selection")
# This is the slug of the built-in lens that weighs only the tests which the catalogue lists. Every board has
# it, so a reader who is viewing it stays on it after switching boards.
_LENS_OF_EVERY_BOARD = "listed"


class _Link(NamedTuple):
    label: str
    url: str
    is_current: bool


@register.inclusion_tag("controls/tabs.html", takes_context=True)
def board_tabs(context: template.Context) -> dict[str, Any]:
    """Renders a board's tabs. A view with nothing to show for the board is left out, unless it is open."""
    board: Board = context["board"]
    current_view: str = context["tab"]
    shown_views = {"ranking", current_view, *offered_analyses(board)}
    drafts: list[Run] = context.get("drafts") or []
    if drafts:
        shown_views.update(_VIEWS_WITH_DRAFTS)

    def links_to(labels: dict[str, str]) -> list[_Link]:
        return [
            _Link(label=label, url=_view_url(view, board, drafts), is_current=view == current_view)
            for view, label in labels.items()
            if view in shown_views
        ]

    return {
        "main_links": links_to(_MAIN_VIEWS),
        "other_links": links_to(_OTHER_VIEWS),
        "current_other_label": _OTHER_VIEWS.get(current_view),
    }


@register.inclusion_tag("controls/boards.html", takes_context=True)
def board_menu(context: template.Context) -> dict[str, Any]:
    """Renders the links to this page on each board. A task's page offers only the boards with that task."""
    request: HttpRequest = context["request"]
    current: Board = context["board"]
    drafts: list[Run] = context.get("drafts") or []
    boards = boards_in_menu(request.user, current)
    if "task" in context and "tab" not in context:
        boards_with_task = set(context["task"].boards.all())
        boards = [board for board in boards if board in boards_with_task]
    links = [
        _Link(
            label=_menu_label(board),
            url=_same_page_url(request, context.get("tab"), current=current, target=board, drafts=drafts),
            is_current=board == current,
        )
        for board in boards
    ]
    return {"links": links}


def _menu_label(board: Board) -> str:
    if board.simulated:
        return f"{board.name} (simulated)"
    return board.name if board.public else f"{board.name} (staff)"


def _view_url(view: str, board: Board, drafts: list[Run]) -> str:
    """Returns the URL of a view of the board. The URL names each of the drafts that the view can show."""
    showable_drafts = [draft for draft in drafts if view in _VIEWS_WITH_DRAFTS and is_shown_on(draft, board)]
    return with_drafts(_public_view_url(view, board), showable_drafts)


def _public_view_url(view: str, board: Board) -> str:
    if view == "ranking":
        return board.get_absolute_url()
    if view == "compare":
        return f"{reverse('compare')}?{urlencode({'board': board.slug})}"
    return reverse(view, args=[board.slug])


def _same_page_url(
    request: HttpRequest, view: str | None, *, current: Board, target: Board, drafts: list[Run]
) -> str:
    """Returns the address that switches the reader's page from the `current` board to the `target` board.

    `view` is the route name of the open tab. It is None on the pages about tasks, which have no tabs.
    """
    if view is None:
        return request.path if target.is_official else f"{request.path}?{urlencode({'board': target.slug})}"
    if view == "compare" and not current.simulated and not target.simulated:
        # Boards that are not simulated can show the same runs, so the URL keeps the two that are compared.
        query = request.GET.copy()
        query["board"] = target.slug
        query.pop("task", None)
        return f"{request.path}?{query.urlencode()}"
    if request.resolver_match and request.resolver_match.kwargs.get("lens") == _LENS_OF_EVERY_BOARD:
        return reverse("lens", args=[target.slug, _LENS_OF_EVERY_BOARD])
    return _view_url(view, target, drafts)

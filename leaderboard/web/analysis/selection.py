"""Serves the page that ranks a board's runs on the tasks that a reader chooses."""

from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import reverse

from leaderboard.queries.links import with_drafts
from leaderboard.queries.lookups import find_board
from leaderboard.queries.selection import Selection, selection_intervals
from leaderboard.queries.selection_parameters import TASK_FILTERS, SelectionParameters, only_parameters
from leaderboard.queries.tasks import task_summaries
from leaderboard.web import choices
from leaderboard.web.analysis.tabs import render_tab
from leaderboard.web.pages import public_page
from leaderboard.web.ranking_table import ranking_table


@public_page
def selection_page(request: HttpRequest, slug: str) -> HttpResponse:
    board = find_board(request.user, slug)
    parameters = SelectionParameters.from_query(request.GET)
    selection = parameters.selection(request.user, board)
    drafts = parameters.drafts(request.user, board)
    summaries = task_summaries(board)
    board_tasks = [summary.task for summary in summaries]
    query_values = parameters.cleaned_data
    # A reader chooses tasks by filters, or names them: by their ids, or as those that one run attempted.
    names_specific_tasks = bool(query_values["tasks"] or query_values["attempted_by"])
    context = {
        "selection": selection,
        "drafts": drafts,
        "listing": parameters.row_listing(),
        "ranking": ranking_table(
            selection.ranked_rows,
            board=board,
            task_count=len(selection.tasks),
            intervals=selection_intervals(selection),
            ordering=query_values["ordering"],
        ),
        "board_task_count": len(board_tasks),
        "has_task_scores": any(summary.attempts for summary in summaries)
        or any(draft.revision.has_task_scores for draft in drafts),
        "named_ids": sorted(query_values["tasks"]),
        "attempted_by": query_values["attempted_by"],
        "is_narrowed": names_specific_tasks
        or query_values["max_cost"] is not None
        or any(map(query_values.get, TASK_FILTERS)),
        "task_list_url": with_drafts(
            _task_list_url(request, selection, tick_tasks=names_specific_tasks), drafts
        ),
        "clear_url": with_drafts(request.path, drafts),
        "category_labels": choices.category_labels(board_tasks),
        "language_labels": choices.language_labels(board_tasks),
        "difficulty_labels": choices.difficulty_labels(board_tasks),
        # Analysis pages normally end with a link to their data as JSON. None hides that link, because this
        # page already offers the JSON among its downloads.
        "json_url": None,
    }
    return render_tab(request, "selection", board, context)


def _task_list_url(request: HttpRequest, selection: Selection, *, tick_tasks: bool) -> str:
    """Returns the URL of the page of tasks, with the selection's tasks ticked or else with its filters."""
    if tick_tasks:
        query = QueryDict(mutable=True)
        query["tasks"] = ",".join(selection.task_ids)
    else:
        query = only_parameters(request.GET, TASK_FILTERS)
    if not selection.board.is_official:
        query["board"] = selection.board.slug
    return f"{reverse('tasks')}?{query.urlencode(safe=',')}".rstrip("?")

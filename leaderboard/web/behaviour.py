"""Serves the pages about how a run's agent behaved, and the table that sets a board's runs side by side.

A signal is one measure of behaviour that is read from an agent's trajectory, which is the log of its steps.
"""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.behaviour.classes import CommandClass
from leaderboard.queries.analysis.offered import offered_analyses
from leaderboard.queries.behaviour.across_runs import board_behaviour
from leaderboard.queries.behaviour.analysed_files import analysed_trajectories
from leaderboard.queries.behaviour.command_search import (
    CommandSearch,
    commands_of,
    matching_commands,
    with_excerpts,
)
from leaderboard.queries.behaviour.of_run import run_behaviour
from leaderboard.queries.behaviour.signals import signal_by_task
from leaderboard.queries.lookups import find_board, find_run
from leaderboard.web.analysis.tabs import render_tab
from leaderboard.web.pages import public_page, requested_page


@public_page
def behaviour_page(request: HttpRequest, run_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    context = {
        "run": run,
        "board": board,
        "behaviour": run_behaviour(run, board),
        "board_has_other_runs": "behaviour" in offered_analyses(board),
    }
    return render(request, "behaviour/run.html", context)


@public_page
def signal_page(request: HttpRequest, run_id: str, signal: str) -> HttpResponse:
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    by_task = signal_by_task(run, board, signal)
    shows_steps_column = any(result.steps or result.note for result in by_task.results)
    context = {
        "run": run,
        "board": board,
        "by_task": by_task,
        "shows_steps_column": shows_steps_column,
        # Each task links to its trajectory, filtered to the steps that `step_signal` counts. The signal
        # "comparing_tasks" counts tasks and not steps: those with a step that ran both the original and the
        # solution. So its links use "comparing_steps", which counts such steps.
        "step_signal": "comparing_steps" if signal == "comparing_tasks" else signal,
    }
    return render(request, "behaviour/signal.html", context)


@public_page
def commands_page(request: HttpRequest, run_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    search = CommandSearch.from_query(request.GET)
    page = requested_page(request, matching_commands(run, board, search))
    context = {
        "run": run,
        "board": board,
        "page": page,
        "commands": with_excerpts(page, search),
        "class_labels": {command_class.value: command_class.label for command_class in CommandClass},
        "trajectory_coverage": analysed_trajectories(run.revision, board).coverage,
        # A very long command is stored without its end, so the search covers only its start.
        "cut_count": commands_of(run, board).filter(is_cut=True).count(),
    }
    return render(request, "behaviour/commands.html", context)


@public_page
def board_behaviour_page(request: HttpRequest, slug: str) -> HttpResponse:
    board = find_board(request.user, slug)
    return render_tab(request, "behaviour", board, {"behaviour": board_behaviour(board)})

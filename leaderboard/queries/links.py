"""Addresses that keep the reader on the board that they are viewing."""

from django.urls import reverse
from django.utils.http import urlencode

from leaderboard.models import Run
from leaderboard.models.boards import OFFICIAL
from leaderboard.queries.standings import Row


def _on(path: str, board: str, default: str, **query: str) -> str:
    query |= {} if board == default else {"board": board}
    return f"{path}?{urlencode(query)}" if query else path


def run_url(run: Run, board: str) -> str:
    return _on(run.get_absolute_url(), board, run.board_id)


def row_url(row: Row, board: str) -> str:
    if len(row.scored_runs) == 1:
        return run_url(row.scored_runs[0].run, board)
    return _on(row.configuration.get_absolute_url(), board, OFFICIAL)


def task_url(task: str, board: str) -> str:
    return _on(reverse("task", args=[task]), board, OFFICIAL)


def tasks_url(board: str) -> str:
    return _on(reverse("tasks"), board or OFFICIAL, OFFICIAL)


def result_url(run: Run, task: str, board: str) -> str:
    return _on(reverse("result", args=[run.id, task]), board, run.board_id)


def outcome_url(run: Run, task: str, board: str, name: str) -> str:
    # In the query, because a test's name holds slashes and anything else.
    return _on(reverse("outcome", args=[run.id, task]), board, run.board_id, name=name)


def task_test_url(task: str, board: str, name: str) -> str:
    return _on(reverse("task-test", args=[task]), board, OFFICIAL, name=name)

"""Whose figures a correction would change."""

from collections.abc import Callable
from dataclasses import dataclass

from leaderboard.actions.transactions import rehearsing
from leaderboard.core.figures import Figures
from leaderboard.models import Board, Run
from leaderboard.queries.runs import run_rows
from leaderboard.queries.standings import Row


@dataclass(frozen=True)
class Effect:
    run: Run
    before: Figures
    after: Figures
    rank_before: int | None
    rank_after: int | None


def effects_of(correct: Callable[[], object]) -> list[Effect]:
    """Each run whose figures or rank would change, on its own board."""
    with rehearsing():
        before = _rows()
        correct()
        after = _rows()
    return [
        Effect(row.scored_runs[0].run, before[run].figures, row.figures, before[run].rank, row.rank)
        for run, row in after.items()
        if (row.figures, row.rank) != (before[run].figures, before[run].rank)
    ]


def _rows() -> dict[str, Row]:
    boards = Board.objects.in_menu_order()
    return {row.runs[0]: row for board in boards for row in run_rows(board) if row.home_board == board}

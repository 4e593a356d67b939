"""Chooses the boards that the menu of boards offers."""

from leaderboard.models import Board, Result, Run
from leaderboard.models.fields import Viewer
from leaderboard.queries.caching import cached


def boards_in_menu(viewer: Viewer, current: Board) -> list[Board]:
    """Returns the boards to offer on a page of the board `current`, which is always among them.

    Simulated boards exist to show what per-test results look like. Once the site has real per-test results,
    only staff are offered them.
    """
    boards = Board.objects.visible_to(viewer).in_menu_order()
    if viewer.is_staff or not _has_real_test_results():
        return list(boards)
    return [board for board in boards if board == current or not board.simulated]


def _has_real_test_results() -> bool:
    def query_for_real_test_results() -> bool:
        revisions = Run.objects.public().filter(board__simulated=False).values("revision")
        return Result.objects.filter(revision__in=revisions, packed__isnull=False).exists()

    return cached("has real test results", query_for_real_test_results)

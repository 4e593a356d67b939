"""Whether a revision's results may go on a board."""

from leaderboard.core.display import first_few, plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Board, Revision


def checked_board(draft: Revision, slug: str) -> Board:
    if (board := Board.objects.filter(pk=slug).first()) is None:
        known = ", ".join(Board.objects.in_menu_order().values_list("slug", flat=True))
        raise LeaderboardError(f"There is no board {slug!r}. The boards are: {known}.")
    if board.simulated != (draft.origin == Revision.Origin.SIMULATION):
        kind, other = ("simulated", "real") if board.simulated else ("real", "simulated")
        raise LeaderboardError(f"The board {slug} is for {kind} runs only, and these results are {other}.")
    return board


def coverage(draft: Revision, board: Board) -> list[str]:
    attempted = draft.results.exclude(score=None)
    outside = list(attempted.exclude(task__boards=board).values_list("task", flat=True))
    if outside and len(outside) == attempted.count():
        raise LeaderboardError(f"None of the tasks ({first_few(outside)}) is on the board {board.slug}.")
    if outside:
        return [
            f"Kept but not scored, {plural(len(outside), 'task')} not on {board.slug}: {first_few(outside)}."
        ]
    return []

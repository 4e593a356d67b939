from collections.abc import Collection

from leaderboard.actions.duplicates import hashes_of, refresh_duplicates
from leaderboard.actions.runs import delete_run
from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.core.display import first_few, plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import checked_id
from leaderboard.models import Board, Task, Tombstone


def create_board(board: Board, tasks: Collection[str]) -> Board:
    """A board's tasks are fixed from here on."""
    checked_id(board.slug, "The board's slug")
    with write_transaction():
        if Board.objects.filter(pk=board.slug).exists():
            raise LeaderboardError(f"There is already a board {board.slug}.")
        if not tasks:
            raise LeaderboardError("A board needs at least one task.")
        if unknown := sorted(set(tasks) - set(Task.objects.values_list("id", flat=True))):
            raise LeaderboardError(f"There is no task {first_few(unknown)}.")
        board.save()
        board.tasks.set(Task.objects.filter(pk__in=tasks))
        bump_data_version()
    return board


def check_visibility(board: Board, public: bool) -> None:
    if board.is_official and not public:
        raise LeaderboardError("The official board is the home page, so it stays public.", field="public")


def save_board(board: Board) -> None:
    check_visibility(board, public=board.public)
    with write_transaction():
        board.save(update_fields=["name", "description", "public"])
        refresh_duplicates({digest for run in board.runs.all() for digest in hashes_of(run)})
        bump_data_version()


def why_not_delete(board: Board) -> str | None:
    if board.is_official:
        return "The official board cannot be deleted."
    if not board.simulated and (count := board.runs.count()):
        return f"{board.slug} has {plural(count, 'run')} of its own. Move or delete them first."
    return None


def delete_board(board: Board) -> None:
    """For good: `setup` does not bring it back. Simulated runs go with their board."""
    with write_transaction():
        if obstacle := why_not_delete(board):
            raise LeaderboardError(obstacle)
        for run in board.runs.all():
            delete_run(run)
        forget_board(board.slug)
        board.delete()
        bump_data_version()


def forget_board(slug: str) -> None:
    Tombstone.objects.get_or_create(kind=Tombstone.Kind.BOARD, key=slug)

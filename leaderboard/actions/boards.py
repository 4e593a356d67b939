"""Creates, edits and deletes boards."""

from collections.abc import Collection

from leaderboard.actions.duplicates import refresh_duplicate_flags, results_hashes_of
from leaderboard.actions.runs import delete_run
from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.core.display import first_few, plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import checked_id
from leaderboard.models import Board, Task, Tombstone


def create_board(board: Board, task_ids: Collection[str]) -> Board:
    """Saves a new board with its tasks, which can never change afterwards."""
    checked_id(board.slug, "The board's slug")
    with write_transaction():
        if Board.objects.filter(pk=board.slug).exists():
            raise LeaderboardError(f"There is already a board {board.slug}.", field="slug")
        if not task_ids:
            raise LeaderboardError("A board needs at least one task.")
        unknown_task_ids = sorted(set(task_ids) - set(Task.objects.values_list("id", flat=True)))
        if unknown_task_ids:
            raise LeaderboardError(f"There is no task {first_few(unknown_task_ids)}.")
        board.save()
        board.tasks.set(Task.objects.filter(pk__in=task_ids))
        bump_data_version()
    return board


def check_visibility(board: Board, public: bool) -> None:
    """Refuses to hide the official board."""
    if board.is_official and not public:
        raise LeaderboardError("The official board is the home page, so it stays public.", field="public")


def save_board(board: Board) -> None:
    """Saves the board's name, description and visibility, and what feedback from tests it gives."""
    check_visibility(board, public=board.public)
    with write_transaction():
        board.save(update_fields=["name", "description", "public", "feedback"])
        # A run with the same results as an earlier run gets a `duplicate` flag. Those flags depend on which
        # runs are public, and the board's visibility may have changed.
        results_hashes: set[str] = set()
        for run in board.runs.all():
            results_hashes |= results_hashes_of(run)
        refresh_duplicate_flags(results_hashes)
        bump_data_version()


def why_not_delete(board: Board) -> str | None:
    """Returns the reason why the board cannot be deleted, or None if it can."""
    if board.is_official:
        return "The official board cannot be deleted."
    run_count = board.runs.count()
    if run_count and not board.simulated:
        return f"{board.slug} has {plural(run_count, 'run')} of its own. Move or delete them first."
    return None


def delete_board(board: Board) -> None:
    """Deletes a board for good, and with it any simulated runs."""
    with write_transaction():
        obstacle = why_not_delete(board)
        if obstacle:
            raise LeaderboardError(obstacle)
        for run in board.runs.all():
            delete_run(run)
        mark_board_as_unwanted(board.slug)
        # Snapshots remain after their board is deleted, so those of a hidden board are marked to stay hidden.
        board.snapshots.filter(board__public=False).update(staff_only=True)
        board.delete()
        bump_data_version()


def mark_board_as_unwanted(slug: str) -> None:
    """Leaves a tombstone that keeps the `setup` command from ever creating a board with this slug."""
    Tombstone.objects.get_or_create(kind=Tombstone.Kind.BOARD, key=slug)

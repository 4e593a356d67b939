"""Checks whether a revision's results may go on a board."""

from collections.abc import Collection, Set

from leaderboard.core.display import first_few, plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Board, Configuration, Headline, Revision


def check_revision_fits(board: Board, revision: Revision) -> None:
    """Refuses a run's stored revision that cannot be ranked or listed on the board."""
    check_simulated_results_kept_apart(board, revision)
    if revision.has_task_scores:
        scored_tasks = list(revision.results.exclude(score=None).values_list("task", flat=True))
        check_tasks_on_board(scored_tasks, board, task_ids_of(board))
    else:
        check_headline_board(board, revision.headline)


def check_headline_board(board: Board, headline: Headline) -> None:
    """Refuses stored headline figures unless they were published for the same tasks as the board has."""
    if is_for_tasks_of(board, headline):
        return
    published_for = f"the board {headline.board_id}" if headline.board_id else "a board that was deleted"
    raise LeaderboardError(
        f"These headline figures were published for {published_for}, and say nothing about the tasks of "
        f"{board.slug}. They cannot be ranked there.",
        field="board",
    )


def is_for_tasks_of(board: Board, headline: Headline) -> bool:
    """Whether the headline figures were published for this board, or for one with the very same tasks."""
    if headline.board is None:
        return False
    return headline.board == board or task_ids_of(headline.board) == task_ids_of(board)


def check_simulated_results_kept_apart(board: Board, revision: Revision) -> None:
    """Refuses real results on a simulated board, and simulated results on a real one."""
    results_are_simulated = revision.origin == Revision.Origin.SIMULATION
    if board.simulated != results_are_simulated:
        board_kind = "simulated" if board.simulated else "real"
        results_kind = "simulated" if results_are_simulated else "real"
        raise LeaderboardError(
            f"The board {board.slug} is for {board_kind} runs only, and these results are {results_kind}.",
            field="board",
        )


def check_simulated_configuration_kept_apart(board: Board, configuration: Configuration) -> None:
    """Refuses a real configuration on a simulated board, and a simulated one on a real board."""
    if configuration.simulated != board.simulated:
        raise LeaderboardError(
            f"{configuration.slug} and the board {board.slug} mix simulated and real results.",
            field="configuration",
        )


def check_tasks_on_board(scored_tasks: Collection[str], board: Board, board_tasks: Set[str]) -> list[str]:
    """Refuses results whose scored tasks are all off the board. Returns a warning if only some are."""
    off_board_ids = sorted(set(scored_tasks) - board_tasks)
    if not off_board_ids:
        return []
    if len(off_board_ids) == len(scored_tasks):
        raise LeaderboardError(
            f"None of the tasks ({first_few(off_board_ids)}) is on the board {board.slug}.", field="board"
        )
    count_text = plural(len(off_board_ids), "task")
    return [f"Kept but not scored, {count_text} not on {board.slug}: {first_few(off_board_ids)}."]


def task_ids_of(board: Board) -> set[str]:
    return set(board.tasks.values_list("id", flat=True))

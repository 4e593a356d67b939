"""Narrows a ranking to the rows that a reader has ticked."""

from collections.abc import Iterable
from dataclasses import replace

from leaderboard.models.fields import Viewer
from leaderboard.queries.lookups import NotFoundError, find_run
from leaderboard.queries.standings import Standings, standings


def only_ticked_rows(viewer: Viewer, shown: Standings, run_ids: Iterable[str]) -> Standings:
    """Returns the standings with only the rows that hold one of these runs. No runs means every row."""
    ticked_ids = {run_id.strip() for run_id in run_ids} - {""}
    if not ticked_ids:
        return shown
    board = shown.board
    ids_on_board = {run_id for row in standings(board, shown.official).rows for run_id in row.runs}
    unknown_ids = ticked_ids - ids_on_board
    if unknown_ids:
        # The look-up raises a more helpful error if the id is misspelt, or is one that a run once had.
        run, _ = find_run(viewer, min(unknown_ids))
        raise NotFoundError(f"The run {run.id} is not on the board {board.slug}.")
    return replace(
        shown,
        results=[row for row in shown.results if ticked_ids.intersection(row.runs)],
        partial=[row for row in shown.partial if ticked_ids.intersection(row.runs)],
    )

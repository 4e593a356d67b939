"""Narrows a ranking to the rows whose tick boxes a reader has ticked."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NoReturn

from leaderboard.core.draft_ids import is_draft_id
from leaderboard.models import Board
from leaderboard.models.fields import Viewer
from leaderboard.queries.lookups import NotFoundError, current_run_id, find_configuration, find_run
from leaderboard.queries.standings import MEAN_PREFIX, Row, Standings, standings


def only_ticked_rows(viewer: Viewer, shown_standings: Standings, tick_values: Iterable[str]) -> Standings:
    """Returns the standings with only the rows that these values name. No values means every row.

    A value is an id that a run has or once had, or `mean:` and the slug of a ranked configuration.
    """
    ticked_values = {value.strip() for value in tick_values} - {""}
    if not ticked_values:
        return shown_standings
    board_rows = standings(shown_standings.board, shown_standings.without_local_strikes).rows
    known_values = {value for row in board_rows for value in _values_naming(row)}
    for unknown_value in sorted(ticked_values - known_values):
        current_id = current_run_id(viewer, unknown_value)
        # A draft is never in `board_rows`, so its id is let through. The caller has already refused any draft
        # that the viewer may not see, while adding the drafts to `shown_standings`.
        if current_id not in known_values and not is_draft_id(current_id):
            _raise_not_found(viewer, current_id, shown_standings.board)
        ticked_values.add(current_id)
    return replace(
        shown_standings,
        ranked_rows=[row for row in shown_standings.ranked_rows if ticked_values & _values_naming(row)],
        partial=[row for row in shown_standings.partial if ticked_values & _values_naming(row)],
    )


def _values_naming(row: Row) -> set[str]:
    """Returns the tick values that select the row: its runs' ids and, if it is ranked, `mean:<slug>`."""
    if row.rank is None:
        return set(row.run_ids)
    return {*row.run_ids, MEAN_PREFIX + row.configuration.slug}


def _raise_not_found(viewer: Viewer, value: str, board: Board) -> NoReturn:
    # If no such configuration or run exists at all, `find_configuration` or `find_run` raises its own error.
    if value.startswith(MEAN_PREFIX):
        configuration, _ = find_configuration(viewer, value.removeprefix(MEAN_PREFIX))
        raise NotFoundError(
            f"The configuration {configuration.slug} is not ranked on the board {board.slug}."
        )
    run, _ = find_run(viewer, value)
    raise NotFoundError(f"The run {run.id} is not on the board {board.slug}.")

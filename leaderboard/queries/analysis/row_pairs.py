"""Finds the two rows that a comparison names, and lists the rows that it could name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Board, Configuration, Run
from leaderboard.models.fields import Viewer
from leaderboard.queries.analysis.matrix import RowLabel
from leaderboard.queries.draft_rows import rows_of_run, standings_with
from leaderboard.queries.drafts import is_shown_on
from leaderboard.queries.lookups import find_configuration, find_run
from leaderboard.queries.standings import MEAN_PREFIX, Row, one_row_per_run, rows_of


@dataclass(frozen=True)
class RowPair:
    """Two rows on one board. Each is a single run, or the mean of a configuration's ranked runs."""

    board: Board
    a: Row
    b: Row

    @property
    def is_one_row_twice(self) -> bool:
        return self.a.run_ids == self.b.run_ids

    @property
    def run_a(self) -> Run | None:
        """The first row's run, or None if that row is a mean."""
        return self.a.scored_runs[0].run if len(self.a.run_ids) == 1 else None

    @property
    def run_b(self) -> Run | None:
        return self.b.scored_runs[0].run if len(self.b.run_ids) == 1 else None


class RowChoice(NamedTuple):
    """A row that a reader can choose to compare.

    `value` stands for it in a URL, as `?a=` or `?b=`. `label` is its display name, which no other choice has.
    """

    value: str
    label: str
    row: Row


class RequestedSide(NamedTuple):
    """The run, or the mean of a configuration's runs, that a reader asked for as one side of a comparison.

    It is not a `Row` yet, because the board on which both sides are compared is still to be chosen.
    """

    configuration: Configuration
    # `run` is None if the reader asked for the mean of the configuration's runs.
    run: Run | None
    # This is the board that the reader named, or else the one that the run's or configuration's page shows.
    default_board: Board


def find_requested_side(viewer: Viewer, value: str, board_slug: str | None = None) -> RequestedSide:
    """Returns what `value` names. `value` is either a run's id or `mean:<configuration's slug>`."""
    if value.startswith(MEAN_PREFIX):
        configuration, board = find_configuration(viewer, value.removeprefix(MEAN_PREFIX), board_slug)
        return RequestedSide(configuration=configuration, run=None, default_board=board)
    run, board = find_run(viewer, value, board_slug)
    return RequestedSide(configuration=run.configuration, run=run, default_board=board)


def find_row_pair(viewer: Viewer, value_a: str, value_b: str, board_slug: str | None) -> RowPair:
    """Returns the rows that the two values name.

    Without `board_slug`, they are compared on the default board of `value_a` if both have a row there, and
    otherwise on that of `value_b`.
    """
    side_a = find_requested_side(viewer, value_a, board_slug)
    side_b = find_requested_side(viewer, value_b, board_slug)
    for run in (side_a.run, side_b.run):
        if run and run.withdrawn:
            raise LeaderboardError(f"{run.id} is withdrawn, so it cannot be compared task by task.")

    for board in dict.fromkeys([side_a.default_board, side_b.default_board]):
        row_a = _row_on(board, side_a)
        row_b = _row_on(board, side_b)
        if row_a and row_b:
            return RowPair(board=board, a=row_a, b=row_b)
    raise LeaderboardError(f"{value_a} and {value_b} do not both have scores on one board.")


def _row_on(board: Board, side: RequestedSide) -> Row | None:
    if side.run is None:
        return next((row for row in rows_of(side.configuration, board) if row.rank), None)
    if side.run.draft and not is_shown_on(side.run, board):
        return None
    rows = rows_of_run(side.run, board)
    return next((row for row in one_row_per_run(rows) if row.run_ids == [side.run.id]), None)


def row_choices_on(board: Board, drafts: Sequence[Run] = ()) -> list[RowChoice]:
    """Returns a choice for every row of the board, best first.

    A row that is the mean of several runs is followed by a choice for each of those runs.
    """
    rows = []
    for row in standings_with(drafts, board).rows:
        rows.append(row)
        if len(row.run_ids) > 1:
            rows += one_row_per_run([row])
    return [
        RowChoice(value=row.id_in_urls, label=label, row=row)
        for row, label in zip(rows, distinct_labels(rows, board), strict=True)
    ]


def distinct_labels(rows: list[Row], board: Board) -> list[str]:
    """Returns a name for each row. Rows that would share a name get their ids added to it."""
    names = [_name_of(row, board) for row in rows]
    row_count_by_name = Counter(names)
    return [
        name if row_count_by_name[name] == 1 else f"{name} · {row.id_in_urls.removeprefix(MEAN_PREFIX)}"
        for row, name in zip(rows, names, strict=True)
    ]


def _name_of(row: Row, board: Board) -> str:
    name = RowLabel.from_row(row, board).name
    return name if len(row.run_ids) == 1 else f"{name} · mean of {len(row.run_ids)} runs"

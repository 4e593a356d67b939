"""Writes a board's standings as CSV."""

from leaderboard.core.standard_set_up import SET_UP_FIELDS
from leaderboard.formats.spreadsheet import write_csv
from leaderboard.queries.analysis.left_out import headline_rows_of_larger_boards
from leaderboard.queries.standings import Row, Standings

_CONFIGURATION_COLUMNS = ("model", "effort", "provider", "agent")
_FIGURE_COLUMNS = ("resolved", "almost", "pass_rate", "tasks_attempted", "cost_per_task", "calls_per_task")
_HEADER = (
    "rank",
    "configuration",
    *_CONFIGURATION_COLUMNS,
    # These are the ids of the row's runs, separated by spaces.
    "runs",
    *_FIGURE_COLUMNS,
    "evidence",
    # This is the board that the row's runs belong to, which is another board if they are borrowed.
    "home_board",
    "partial",
    "simulated",
    "flags",
    # On this many of the board's tests, an admin has made a strike or overruled one of the registry's.
    "local_strikes",
    # This is true if such a local strike could not be applied to the row, for lack of each test's outcome.
    "not_rescored",
    *SET_UP_FIELDS,
    # The board leaves out this many headline rows of larger boards. Every row has the same number.
    "rows_left_out",
)


def standings_csv(standings: Standings) -> str:
    local_strike_count = 0 if standings.without_local_strikes else standings.local_strike_count
    left_out_count = len(headline_rows_of_larger_boards(standings.board))
    return write_csv(_HEADER, (_cells(row, local_strike_count, left_out_count) for row in standings.rows))


def _cells(row: Row, local_strike_count: int, left_out_count: int) -> list[object]:
    """Returns a row's values in the order of the header."""
    is_partial = row.rank is None
    distinct_flag_codes = dict.fromkeys(flag.code for flag in row.flags)
    return [
        row.rank,
        row.configuration.slug,
        *(getattr(row.configuration, column) for column in _CONFIGURATION_COLUMNS),
        " ".join(row.run_ids),
        *(getattr(row.figures, column) for column in _FIGURE_COLUMNS),
        row.evidence,
        row.home_board.slug,
        is_partial,
        row.home_board.simulated,
        " ".join(distinct_flag_codes),
        local_strike_count,
        row.not_rescored,
        *(getattr(row.configuration, column) for column in SET_UP_FIELDS),
        left_out_count,
    ]

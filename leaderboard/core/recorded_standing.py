"""Defines the figures and the rank that an entry in the history stores about its run."""

import msgspec

from leaderboard.core.figures import Figures


class RecordedStanding(msgspec.Struct, frozen=True):
    """Where a run stood on its own board at one time."""

    board_slug: str
    task_count: int
    # The figures are the run's own. The rank is its row's, which is the mean of `runs_in_row` runs.
    figures: Figures
    runs_in_row: int
    # A partial run has no rank.
    rank: int | None
    ranked_row_count: int
    departures: list[str]
    is_flagged: bool
    # This many of the board's tests were scored differently on this site than in the registry.
    local_strikes: int

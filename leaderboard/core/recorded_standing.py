"""Defines the figures and the rank that an entry in the history stores about its run."""

import msgspec

from leaderboard.core.figures import Figures


class RecordedStanding(msgspec.Struct, frozen=True):
    """Where a run stood on its own board at one time."""

    board_slug: str
    task_count: int
    # `figures` are those of this run alone. `rank` is that of the run's row in the standings, and the row is
    # the mean of `runs_in_row` runs.
    figures: Figures
    runs_in_row: int
    # A partial run has no rank.
    rank: int | None
    ranked_row_count: int
    departures: list[str]
    is_flagged: bool
    # `local_strikes` counts the board's tests that this site's strikes scored differently from the registry.
    local_strikes: int

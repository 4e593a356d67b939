"""Defines the figures and the rank that an entry in the history stores about its run."""

import msgspec

from leaderboard.core.figures import Figures


class RecordedStanding(msgspec.Struct, frozen=True):
    """Where a run stood on its own board at one time."""

    board_slug: str
    # `task_count` is the number of the board's tasks, whether or not the run attempted them.
    task_count: int
    # `figures` are those of this run alone. `rank` is that of the run's row in the standings, and the row is
    # the mean of `row_run_count` runs.
    figures: Figures
    row_run_count: int = msgspec.field(name="runs_in_row")
    # In "3rd of 12", `rank` is 3 and `ranked_row_count` is 12. A partial run has no rank.
    rank: int | None
    ranked_row_count: int
    # These describe how the run's set-up differs from the standard one, such as by having internet access.
    departures: list[str]
    # This is true if the run had a flag that casts doubt on its score.
    is_flagged: bool
    # This is the number of the board's tests that counted here but not in the registry, or the
    # other way round, because of this site's own decisions about strikes.
    local_strike_count: int = msgspec.field(name="local_strikes")

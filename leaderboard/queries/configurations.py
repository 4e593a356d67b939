"""Gathers a configuration's rows on a board: its ranked row, and a row for each partial run."""

from collections import defaultdict
from dataclasses import dataclass

from leaderboard.models import Board, Configuration
from leaderboard.queries.standings import Row, Standings, rows_of


@dataclass(frozen=True)
class ConfigurationSummary:
    """All of one configuration's rows on one board."""

    configuration: Configuration
    board: Board
    # The ranked row comes first, if there is one. Each partial run follows as a row of its own.
    rows: list[Row]

    @property
    def ranked_row(self) -> Row | None:
        """Returns the row that has a rank, or None if every run is partial."""
        return next((row for row in self.rows if row.rank), None)

    @property
    def runs(self) -> list[str]:
        """Returns the ids of the runs in all of the rows."""
        return [run_id for row in self.rows for run_id in row.run_ids]


def configuration_summary(configuration: Configuration, board: Board) -> ConfigurationSummary:
    return ConfigurationSummary(configuration=configuration, board=board, rows=rows_of(configuration, board))


def configuration_summaries(standings: Standings, filtered_rows: list[Row]) -> list[ConfigurationSummary]:
    """Returns one summary for each configuration in `filtered_rows`, in the order of those rows.

    `filtered_rows` are the rows of `standings` that passed a reader's filters. A summary has all of its
    configuration's rows, even those that were filtered out.
    """
    rows_by_slug: dict[str, list[Row]] = defaultdict(list)
    for row in standings.rows:
        rows_by_slug[row.configuration.slug].append(row)
    distinct_configurations = dict.fromkeys(row.configuration for row in filtered_rows)
    return [
        ConfigurationSummary(
            configuration=configuration, board=standings.board, rows=rows_by_slug[configuration.slug]
        )
        for configuration in distinct_configurations
    ]

"""Standings as flat rows, for CSV."""

from leaderboard.formats.spreadsheet import write_csv
from leaderboard.queries.standings import Row, Standings

_ABOUT = ("model", "effort", "provider", "agent")
_FIGURES = ("resolved", "almost", "pass_rate", "tasks_attempted", "cost_per_task", "calls_per_task")
_HEADER = (
    "rank",
    "configuration",
    *_ABOUT,
    "runs",
    *_FIGURES,
    "evidence",
    "home_board",
    "partial",
    "simulated",
    "flags",
    "local_strikes",
    "not_rescored",
)


def standings_csv(table: Standings) -> str:
    strikes = 0 if table.official else table.local_strikes
    return write_csv(_HEADER, ([*_cells(row), strikes, row.not_rescored] for row in table.rows))


def _cells(row: Row) -> list[object]:
    return [
        row.rank,
        row.configuration.slug,
        *(getattr(row.configuration, name) for name in _ABOUT),
        " ".join(row.runs),
        *(getattr(row.figures, name) for name in _FIGURES),
        row.evidence,
        row.home_board.slug,
        row.rank is None,
        row.home_board.simulated,
        " ".join(dict.fromkeys(flag.code for flag in row.flags)),
    ]

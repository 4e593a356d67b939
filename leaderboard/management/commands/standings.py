import json
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.core.display import UNKNOWN, dollars, number, percent, plural, shortened
from leaderboard.management.base import SiteCommand
from leaderboard.queries.lookups import OPERATOR, find_board
from leaderboard.queries.standings import Row, Standings, standings
from leaderboard.queries.standings_csv import standings_csv

_HEADER = (
    "Rank",
    "Model",
    "Provider",
    "Resolved",
    "Almost",
    "Pass rate",
    "Cost",
    "Calls",
    "Tasks",
    "Evidence",
)
_LEFT = {"Model", "Provider", "Evidence"}


class Command(SiteCommand):
    help = "Prints a board."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--board", metavar="SLUG", help="default: official")
        parser.add_argument("--format", choices=["table", "json", "csv"], default="table")

    def handle(self, *args: Any, **options: Any) -> None:
        table = standings(find_board(OPERATOR, options["board"]))
        if options["format"] == "json":
            # Here, because REST framework is slow to load.
            from leaderboard.api.boards import standings_document

            self.stdout.write(json.dumps(standings_document(table), indent=2))
        elif options["format"] == "csv":
            self.stdout.write(standings_csv(table))
        else:
            self.say(*_lines(table))


def _lines(table: Standings) -> list[str]:
    simulated = " (simulated: these results are invented)" if table.board.simulated else ""
    lines = [f"{table.board.name}, {plural(table.task_count, 'task')}{simulated}", ""]
    grid = [_HEADER, *map(_cells, table.rows)]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    for position, cells in enumerate(grid):
        if position == 1 + len(table.results):
            lines += ["", "Partial runs, without a rank:"]
        sized = zip(cells, widths, _HEADER, strict=True)
        lines.append("  ".join(c.ljust(w) if h in _LEFT else c.rjust(w) for c, w, h in sized).rstrip())
    if table.local_strikes:
        lines += [
            "",
            f"Not the official scores: this site's strikes change {plural(table.local_strikes, 'test')}.",
        ]
    return lines


def _cells(row: Row) -> tuple[str, ...]:
    figures = row.figures
    mean = f", mean of {len(row.scored_runs)}" if len(row.scored_runs) > 1 else ""
    return (
        number(row.rank),
        shortened(str(row.configuration), 40) + mean,
        shortened(row.configuration.provider, 20) or UNKNOWN,
        *map(percent, (figures.resolved, figures.almost, figures.pass_rate)),
        dollars(figures.cost_per_task),
        number(figures.calls_per_task),
        number(figures.tasks_attempted),
        row.evidence + (" (flagged)" if row.doubts else ""),
    )

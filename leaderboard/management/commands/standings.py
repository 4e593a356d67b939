"""The `standings` command prints a board as a table, JSON, CSV, Markdown or LaTeX."""

import json
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from leaderboard.core.display import UNKNOWN, dollars, number, percent, plural, shortened
from leaderboard.formats.latex import write_latex
from leaderboard.formats.markdown import write_markdown
from leaderboard.formats.score_table import ScoreTable
from leaderboard.management.base import SiteCommand
from leaderboard.queries.lookups import UNRESTRICTED_VIEWER, find_board
from leaderboard.queries.standings import Row, Standings, standings

_HEADINGS = (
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
_LEFT_ALIGNED_HEADINGS = {"Model", "Provider", "Evidence"}
# Longer names are cut, so that one of them cannot widen the whole table.
_MAX_MODEL_LENGTH = 40
_MAX_PROVIDER_LENGTH = 20


class Command(SiteCommand):
    help = "Prints a board."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--board", metavar="SLUG", help="default: official")
        parser.add_argument(
            "--format", choices=["table", "json", "csv", "markdown", "latex"], default="table"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        table = standings(find_board(UNRESTRICTED_VIEWER, options["board"]))
        if options["format"] == "json":
            # The import is here because REST framework is slow to load.
            from leaderboard.api.boards import standings_document

            self.stdout.write(json.dumps(standings_document(table), indent=2))
        elif options["format"] == "csv":
            # The import is here because counting the rows left out needs NumPy, which is slow to load.
            from leaderboard.queries.standings_csv import standings_csv

            self.stdout.write(standings_csv(table))
        elif options["format"] == "markdown":
            self.stdout.write(write_markdown(_table_for_export(table)))
        elif options["format"] == "latex":
            self.stdout.write(write_latex(_table_for_export(table)))
        else:
            self.say(*_plain_text_lines(table))


def _table_for_export(table: Standings) -> ScoreTable:
    # The import is here because confidence intervals need NumPy, which is slow to load.
    from leaderboard.queries.score_tables import standings_table

    site_url = settings.LEADERBOARD_URL
    return standings_table(table, url=site_url + table.board.get_absolute_url() if site_url else "")


def _plain_text_lines(table: Standings) -> list[str]:
    title = f"{table.board.name}, {plural(table.task_count, 'task')}"
    if table.board.simulated:
        title += " (simulated: these results are invented)"

    # Ranked and partial rows are aligned together, so that their columns line up.
    heading_line, *row_lines = _aligned_lines([_HEADINGS, *(_cells(row) for row in table.rows)])
    ranked_count = len(table.ranked_rows)
    ranked_lines = row_lines[:ranked_count]
    partial_lines = row_lines[ranked_count:]

    lines = [title, "", heading_line, *ranked_lines]
    if partial_lines:
        lines += ["", "Partial runs, without a rank:", *partial_lines]
    if table.local_strike_count:
        changed_tests_text = plural(table.local_strike_count, "test")
        lines += ["", f"Not the official scores: this site's strikes change {changed_tests_text}."]
    for note in _left_out_notes(table):
        lines += ["", note]
    return lines


def _left_out_notes(table: Standings) -> list[str]:
    """Returns a note, if one is needed, on how many rows this board cannot borrow from larger boards.

    They are rows of headline runs, which have no task scores from which to compute figures for this board.
    """
    # The import is here because the analyses need NumPy, which is slow to load.
    from leaderboard.queries.analysis.left_out import headline_rows_of_larger_boards, left_out_notes

    return left_out_notes(headline_rows_of_larger_boards(table.board))


def _aligned_lines(rows: list[tuple[str, ...]]) -> list[str]:
    """Returns one line for each row, with every cell padded to the width of its column."""
    columns = zip(*rows, strict=True)
    widths = [max(len(cell) for cell in column) for column in columns]
    lines = []
    for cells in rows:
        padded_cells = []
        for cell, width, heading in zip(cells, widths, _HEADINGS, strict=True):
            padded_cells.append(cell.ljust(width) if heading in _LEFT_ALIGNED_HEADINGS else cell.rjust(width))
        lines.append("  ".join(padded_cells).rstrip())
    return lines


def _cells(row: Row) -> tuple[str, ...]:
    """Returns the row's text under each of the headings."""
    model = shortened(str(row.configuration), _MAX_MODEL_LENGTH)
    if len(row.scored_runs) > 1:
        model += f", mean of {len(row.scored_runs)}"
    if row.configuration.departures:
        model += f" [{', '.join(row.configuration.departures)}]"
    evidence = f"{row.evidence} (flagged)" if row.doubts else row.evidence
    figures = row.figures
    return (
        number(row.rank),
        model,
        shortened(row.configuration.provider, _MAX_PROVIDER_LENGTH) or UNKNOWN,
        percent(figures.resolved),
        percent(figures.almost),
        percent(figures.pass_rate),
        dollars(figures.cost_per_task),
        number(figures.calls_per_task),
        number(figures.tasks_attempted),
        evidence,
    )

"""Matches a table's rows to the catalogue's tasks."""

from dataclasses import dataclass

from leaderboard.core.display import first_few, shortened
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import one_line
from leaderboard.formats.submission import Catalogue, skipped_task_warnings
from leaderboard.formats.tables.numbers import Cell, is_blank
from leaderboard.formats.tables.sheets import Sheet

# A warning lists at most this many line numbers.
MAX_LISTED_LINES = 10
_MAX_CELL_LENGTH_IN_ERROR = 40


@dataclass
class TableRow:
    """A row that names a known task. Its other cells are keyed by standard column name, such as `score`."""

    line_number: int
    task: str
    cells: dict[str, Cell]
    later_column_cells: dict[str, Cell]
    # If a table has two columns for one quantity, such as `score` and `pass_rate`, the one that is not read
    # is a rival. `rival_cells` has the rivals' cells, keyed by their positions in the header.
    rival_cells: dict[int, Cell]
    # Messages put this word, `line` or `row`, before the row's number.
    noun: str

    @property
    def place(self) -> str:
        """Returns the row as a message names it, such as `line 3`."""
        return f"{self.noun} {self.line_number}"

    def text(self, column_name: str) -> str:
        """Returns a cell as one line of text, or "" if it is missing or is a placeholder such as `n/a`."""
        cell = self.cells.get(column_name, "")
        # The agent column keeps placeholders, because there `none` means that a person did the work.
        if is_blank(cell) and column_name != "agent":
            return ""
        return one_line(str(cell))


def describe_bad_cell(cell: Cell, location: str, expected: str) -> str:
    return f"{location}: “{shortened(one_line(str(cell)), _MAX_CELL_LENGTH_IN_ERROR)}” should be {expected}."


def rows_of_known_tasks(
    sheet: Sheet, file_name: str, catalogue: Catalogue, warnings: list[str]
) -> list[TableRow]:
    """Returns the rows that name a known task, without repeats, and adds warnings about the others."""
    task_by_folded_id = {task.casefold(): task for task in catalogue}
    # Two rows that differ only in later columns, such as `seconds`, count as repeats. This site's first
    # release ignored those columns, so it skipped the second row. If both were kept now, a table that was
    # accepted then could be refused for having a task twice.
    row_by_content: dict[tuple[str, ...], TableRow] = {}
    unknown_tasks = set()
    lines_without_task = []
    repeated_lines = []
    for line_number, cells, later_column_cells, rival_cells in sheet.rows:
        written_task = one_line(str(cells.pop("task")).replace("\N{ZERO WIDTH SPACE}", ""))
        task = task_by_folded_id.get(written_task.casefold())
        if not written_task:
            lines_without_task.append(str(line_number))
        elif task is None:
            unknown_tasks.add(written_task)
        else:
            content = (task, *map(str, cells.values()))
            if content in row_by_content:
                repeated_lines.append(str(line_number))
            else:
                row_by_content[content] = TableRow(
                    line_number=line_number,
                    task=task,
                    cells=cells,
                    later_column_cells=later_column_cells,
                    rival_cells=rival_cells,
                    noun=sheet.row_noun,
                )

    unknown_task_warnings = skipped_task_warnings(sorted(unknown_tasks), catalogue)
    if not row_by_content:
        raise LeaderboardError(f"{file_name} has results for no known task.", *unknown_task_warnings)
    warnings += unknown_task_warnings
    if lines_without_task:
        warnings.append(
            f"Skipped the {sheet.row_noun}s that name no task: "
            f"{first_few(lines_without_task, MAX_LISTED_LINES)}."
        )
    if repeated_lines:
        warnings.append(
            f"Skipped the {sheet.row_noun}s that repeat an earlier one: "
            f"{first_few(repeated_lines, MAX_LISTED_LINES)}."
        )
    return list(row_by_content.values())

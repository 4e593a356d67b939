"""Matches a table's rows to the catalogue's tasks."""

from dataclasses import dataclass

from leaderboard.core.display import first_few
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import one_line
from leaderboard.formats.submission import Catalogue, skipped_task_warnings
from leaderboard.formats.tables.numbers import Cell, is_blank
from leaderboard.formats.tables.sheets import Sheet

# A warning lists at most this many line numbers.
MAX_LISTED_LINES = 10


@dataclass
class TableRow:
    """A row that names a known task. Its other cells are keyed by standard column name, such as `score`."""

    line_number: int
    task: str
    cells: dict[str, Cell]
    # Later metrics are those that were added after the first release, such as `seconds`.
    later_metric_cells: dict[str, Cell]

    def text(self, column_name: str) -> str:
        """Returns a cell as one line of text, or "" if it is missing or is a placeholder such as `n/a`."""
        cell = self.cells.get(column_name, "")
        # The agent column keeps placeholders, because there `none` means that a person did the work.
        if is_blank(cell) and column_name != "agent":
            return ""
        return one_line(str(cell))


def rows_of_known_tasks(
    sheet: Sheet, file_name: str, catalogue: Catalogue, warnings: list[str]
) -> list[TableRow]:
    """Returns the rows that name a known task, without repeats, and adds warnings about the others."""
    task_by_folded_id = {task.casefold(): task for task in catalogue}
    # Rows that differ only in a later metric count as repeats, so that the metric cannot fail an import.
    row_by_content: dict[tuple[str, ...], TableRow] = {}
    unknown_tasks = set()
    lines_without_task = []
    repeated_lines = []
    for line_number, cells, later_metric_cells in sheet.rows:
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
                    line_number=line_number, task=task, cells=cells, later_metric_cells=later_metric_cells
                )

    unknown_task_warnings = skipped_task_warnings(sorted(unknown_tasks), catalogue)
    if not row_by_content:
        raise LeaderboardError(f"{file_name} has results for no known task.", *unknown_task_warnings)
    warnings += unknown_task_warnings
    if lines_without_task:
        warnings.append(
            f"Skipped the lines that name no task: {first_few(lines_without_task, MAX_LISTED_LINES)}."
        )
    if repeated_lines:
        warnings.append(
            f"Skipped the lines that repeat an earlier one: {first_few(repeated_lines, MAX_LISTED_LINES)}."
        )
    return list(row_by_content.values())

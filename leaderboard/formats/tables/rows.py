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
    """A row that names a known task. Its other cells are keyed by their column's meaning."""

    line: int
    task: str
    cells: dict[str, Cell]
    optional_cells: dict[str, Cell]

    def text(self, meaning: str) -> str:
        """Returns a cell as one line of text, which is empty if the cell is missing or says "unknown"."""
        cell = self.cells.get(meaning, "")
        # In the agent's column, a word such as `none` is a real answer.
        if is_blank(cell) and meaning != "agent":
            return ""
        return one_line(str(cell))


def rows_of_known_tasks(sheet: Sheet, name: str, catalogue: Catalogue, warnings: list[str]) -> list[TableRow]:
    """Returns the rows that name a known task, without repeats, and adds warnings about the others."""
    task_by_folded_id = {task.casefold(): task for task in catalogue}
    # Rows that differ only in an optional metric count as repeats, so that it cannot stop an import.
    row_by_content: dict[tuple[str, ...], TableRow] = {}
    unknown_tasks = set()
    lines_without_task = []
    repeated_lines = []
    for line, cells, optional_cells in sheet.rows:
        written_task = one_line(str(cells.pop("task")).replace("\N{ZERO WIDTH SPACE}", ""))
        task = task_by_folded_id.get(written_task.casefold())
        if not written_task:
            lines_without_task.append(str(line))
        elif task is None:
            unknown_tasks.add(written_task)
        else:
            content = (task, *map(str, cells.values()))
            if content in row_by_content:
                repeated_lines.append(str(line))
            else:
                row_by_content[content] = TableRow(
                    line=line, task=task, cells=cells, optional_cells=optional_cells
                )

    unknown_task_warnings = skipped_task_warnings(sorted(unknown_tasks), catalogue)
    if not row_by_content:
        raise LeaderboardError(f"{name} has results for no known task.", *unknown_task_warnings)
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

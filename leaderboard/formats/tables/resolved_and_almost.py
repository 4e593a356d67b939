"""Checks a table's scores, which may be rounded, against its `resolved` and `almost` columns."""

import math
from collections.abc import Iterator

from leaderboard.core.display import first_few, task_percent
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.figures import MIN_ALMOST_SCORE, MIN_RESOLVED_SCORE
from leaderboard.core.problems import Code
from leaderboard.formats.submission import Catalogue, TaskResult, left_out_warning
from leaderboard.formats.tables import numbers
from leaderboard.formats.tables.columns import Columns
from leaderboard.formats.tables.rows import TableRow, describe_bad_cell

_THRESHOLD_BY_COLUMN_NAME = {"resolved": MIN_RESOLVED_SCORE, "almost": MIN_ALMOST_SCORE}
# Rounding a score from 0 to 1 to a whole percent raises it by this much at most.
_MAX_ROUNDING_UP = 0.005


def apply_resolved_and_almost(
    rows: list[TableRow],
    result_by_line: dict[int, TaskResult],
    *,
    columns: Columns,
    catalogue: Catalogue,
    file_name: str,
    warnings: list[str],
) -> None:
    """Lowers a score of exactly 100% whose `resolved` is false, or of exactly 95% whose `almost` is false.

    Such a score was rounded up. If `resolved` contradicts a score in any other way, the table is refused.
    """
    for column_name, threshold in _THRESHOLD_BY_COLUMN_NAME.items():
        if column_name not in rows[0].later_column_cells:
            continue
        header = columns.header(column_name)
        lowered_tasks = []
        for row, is_said_to_reach in _boolean_cells(rows, column_name, header, file_name, warnings):
            result = result_by_line[row.line_number]
            if result.score is None or is_said_to_reach == (result.score >= threshold):
                continue
            if result.score == threshold and result.total is None:
                result.score = _score_just_below(threshold, catalogue[row.task].expected_bits.bit_count())
                lowered_tasks.append(row.task)
            # An `almost` that disagrees with the score is let pass, because some tables say false there for a
            # score of 100%, and others say true.
            elif column_name == "resolved":
                raise LeaderboardError(
                    f"{file_name}, {row.place}: the score is {task_percent(result.score)}, but {header} "
                    f"is {row.later_column_cells[column_name]}. Correct one, or remove the column {header}.",
                    code=Code.AMBIGUOUS,
                )
        if lowered_tasks:
            warnings.append(
                f"A score of {threshold:.0%} is taken to be rounded up where {header} is false, and is read "
                f"as just below that: {first_few(lowered_tasks)}. Add passed and total for exact scores."
            )


def _boolean_cells(
    rows: list[TableRow], column_name: str, header: str, file_name: str, warnings: list[str]
) -> Iterator[tuple[TableRow, bool]]:
    """Yields each row that has true or false in the column, with that value, and warns about other cells."""
    cells = [row.later_column_cells[column_name] for row in rows]
    # In some tables, `resolved` is the number of tests that passed. Such a column is ignored, because its 0
    # and 1 do not mean false and true.
    texts = (str(cell).strip() for cell in cells)
    holds_counts = any(text.isdigit() and text not in ("0", "1") for text in texts)
    if holds_counts:
        return
    problems = []
    for row, cell in zip(rows, cells, strict=True):
        if numbers.is_blank(cell):
            continue
        try:
            yield row, numbers.parse_boolean(cell)
        except ValueError as error:
            problems.append(describe_bad_cell(cell, f"{file_name}, {row.place}, {header}", str(error)))
    if problems:
        warnings.append(left_out_warning(header, problems))


def _score_just_below(threshold: float, test_count: int) -> float:
    """Returns the score that is one test short of the threshold.

    If that score is too low to round up to the threshold, it returns the lowest score that does. For a
    threshold of 100%, it returns 99.9% with 1,000 tests, but 99.5% and not 90% with 10 tests.
    """
    lowest_score = threshold - _MAX_ROUNDING_UP
    if not test_count:
        return lowest_score
    return max((math.ceil(threshold * test_count) - 1) / test_count, lowest_score)

"""Checks that an imported table's columns for the same quantity agree.

If a table has both `score` and `pass_rate`, say, the site reads one. The other is called its rival.
"""

from decimal import Decimal
from typing import NamedTuple

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.figures import MIN_RESOLVED_SCORE
from leaderboard.core.metrics import METRIC_NAMES
from leaderboard.core.problems import Code
from leaderboard.formats.submission import TaskResult
from leaderboard.formats.tables import numbers
from leaderboard.formats.tables.columns import Columns
from leaderboard.formats.tables.numbers import Number, NumberKind
from leaderboard.formats.tables.rows import TableRow
from leaderboard.formats.tables.scores import NUMBER_KIND_BY_COLUMN_NAME

# Rounding a score from 0 to 1 to a whole percent changes it by this much at most.
_MAX_SCORE_DIFFERENCE = 0.00501


class _Comparison(NamedTuple):
    """One row, with the result that was read from it and the number in its rival column."""

    row: TableRow
    result: TaskResult
    rival_number: Number


def check_rival_columns(
    rows: list[TableRow],
    result_by_line: dict[int, TaskResult],
    *,
    columns: Columns,
    file_name: str,
    warnings: list[str],
) -> None:
    """Refuses a table if a row's score depends on whether a column or its rival is read.

    Any other difference between the two, such as in a cost, only adds to `warnings`.
    """
    for position, column_name in columns.column_by_rival_position.items():
        comparisons = _comparisons(rows, result_by_line, position, NUMBER_KIND_BY_COLUMN_NAME[column_name])
        if column_name == "score":
            differing_rows = _rows_with_differing_scores(comparisons)
        else:
            differing_rows = _rows_with_differing_numbers(comparisons, column_name)
        if not differing_rows:
            continue
        header = columns.header(column_name)
        doubtful_rows = [row for row in differing_rows if _leaves_score_in_doubt(row, column_name)]
        difference = (
            f"{file_name} has the columns {header} and {columns.headers[position]}, "
            f"which differ at {(doubtful_rows or differing_rows)[0].place}."
        )
        if doubtful_rows:
            raise LeaderboardError(
                f"{difference} Either could give the score, so remove or rename the one that does not.",
                code=Code.AMBIGUOUS,
            )
        warnings.append(f"{difference} The column {header} is read.")


def _leaves_score_in_doubt(row: TableRow, column_name: str) -> bool:
    """Returns whether the row's score would change if the rival were read in place of `column_name`."""
    if column_name in METRIC_NAMES:
        return False
    if column_name == "score":
        return True
    # The column is `passed` or `total`. If the row also states a score, that settles the matter, because
    # `ScoreReader` has already refused any row in which passed / total contradicts the stated score.
    return numbers.is_blank(row.cells.get("score", ""))


def _comparisons(
    rows: list[TableRow], result_by_line: dict[int, TaskResult], position: int, kind: NumberKind
) -> list[_Comparison]:
    """Returns a comparison for each row that has a number in the rival column."""
    mark = numbers.decimal_mark(row.rival_cells[position] for row in rows)
    comparisons = []
    for row in rows:
        try:
            rival_number = numbers.parse(row.rival_cells[position], mark, kind)
        except ValueError:
            continue
        comparisons.append(
            _Comparison(row=row, result=result_by_line[row.line_number], rival_number=rival_number)
        )
    return comparisons


def _rows_with_differing_numbers(comparisons: list[_Comparison], column_name: str) -> list[TableRow]:
    differing_rows = []
    for row, result, rival_number in comparisons:
        # A result has `passed` and `total` only if its row gave both. Otherwise neither count is read, and a
        # rival matters only if it claims passed tests in a row whose own `passed` is blank.
        if column_name == "total" and result.total is None:
            continue
        if column_name == "passed" and result.passed is None:
            if rival_number.value > 0 and numbers.is_blank(row.cells["passed"]):
                differing_rows.append(row)
            continue
        values = {"passed": result.passed, "total": result.total, **result.metrics}
        if values.get(column_name) != float(rival_number.value):
            differing_rows.append(row)
    return differing_rows


def _rows_with_differing_scores(comparisons: list[_Comparison]) -> list[TableRow]:
    """Returns the rows whose rival score differs. The rival is read as fractions or as percentages,
    whichever leaves fewer rows that differ.
    """
    # Rows with `passed` and `total` are skipped, because those two counts decide the score.
    without_counts = [comparison for comparison in comparisons if comparison.result.total is None]
    rows_differing_as_fractions = [
        comparison.row for comparison in without_counts if not _is_same_score(comparison, scale=1)
    ]
    rows_differing_as_percentages = [
        comparison.row for comparison in without_counts if not _is_same_score(comparison, scale=100)
    ]
    return min(rows_differing_as_fractions, rows_differing_as_percentages, key=len)


def _is_same_score(comparison: _Comparison, *, scale: int) -> bool:
    """Returns whether the scores agree, if a rival score without a % sign is out of `scale` (1 or 100)."""
    score = comparison.result.score
    if score is None:
        return False
    rival_number = comparison.rival_number
    rival_score = float(rival_number.value / Decimal(100 if rival_number.is_percent else scale))
    # A score that counts as Resolved differs from a rival score that does not, however small the gap.
    if score >= MIN_RESOLVED_SCORE > rival_score:
        return False
    return abs(score - rival_score) <= _MAX_SCORE_DIFFERENCE

"""Turns the numbers in a table's rows into task results."""

from collections.abc import Iterable
from decimal import Decimal

from leaderboard.core.counting import Tally
from leaderboard.core.display import first_few, plural, shortened
from leaderboard.core.errors import LeaderboardError, ProblemCollector
from leaderboard.core.evidence import Evidence
from leaderboard.core.flags import check_errors
from leaderboard.core.metrics import METRIC_NAMES, METRICS
from leaderboard.core.suite import Suite
from leaderboard.formats.evals import MAX_ERROR_CODE_LENGTH
from leaderboard.formats.submission import TaskResult, left_out_warning
from leaderboard.formats.tables import numbers
from leaderboard.formats.tables.columns import Columns
from leaderboard.formats.tables.numbers import Cell, Number, NumberKind
from leaderboard.formats.tables.rows import MAX_LISTED_LINES, TableRow, describe_bad_cell

NUMBER_KIND_BY_COLUMN_NAME = {
    "score": NumberKind.SCORE,
    "passed": NumberKind.COUNT,
    "total": NumberKind.COUNT,
    **{
        metric.name: NumberKind.COUNT if metric.must_be_whole_in_tables else NumberKind.AMOUNT
        for metric in METRICS
    },
}
# The scale of a score column is what its scores are out of: 1 for fractions, or 100 for percentages.
_FRACTION_SCALE = 1
_PERCENT_SCALE = 100
# A full score may be a little over 1, because sums of floating-point numbers are inexact.
_MAX_SCORE_FRACTION = Decimal("1.000000001")
# A larger count would not fit the database's 32-bit column.
_MAX_TESTS = 10**9
# However coarsely a score was rounded, it may differ from passed / total by at most this fraction.
_MAX_ROUNDING_ERROR = Decimal("0.05")
_FLOAT_TOLERANCE = Decimal("1e-6")

# A row's numbers are keyed by standard column name, such as `score`. Blank cells are left out.
RowNumbers = dict[str, Number]


class ScoreReader:
    """Reads all of a table's rows together, because they share a decimal mark and a scale for scores."""

    def __init__(self, file_name: str, columns: Columns, rows: list[TableRow], warnings: list[str]) -> None:
        self.file_name = file_name
        self.columns = columns
        self.rows = rows
        self.row_noun = rows[0].noun
        self.warnings = warnings
        self.problems = ProblemCollector()

    def read(self) -> dict[int, TaskResult]:
        """Returns each row's result by line number, and appends to the warnings.

        If any rows are invalid, it raises one error that lists them all.
        """
        numbers_by_line = self._parse_rows()
        scale = self._score_scale(numbers_by_line.values())
        results = {}
        for row in self.rows:
            if row.line_number in numbers_by_line:
                with self.problems.collecting():
                    results[row.line_number] = self._build_result(
                        row, numbers_by_line[row.line_number], scale
                    )
        self.problems.raise_any()
        unscored_lines = [str(line_number) for line_number, result in results.items() if result.score is None]
        if unscored_lines:
            listed_lines = first_few(unscored_lines, MAX_LISTED_LINES)
            self.warnings.append(
                f"These {self.row_noun}s have no score, so count as not attempted: {listed_lines}."
            )
        return results

    def _parse_rows(self) -> dict[int, RowNumbers]:
        """Returns each row's numbers by line number. An invalid number adds a problem and drops its row."""
        column_names = [
            column_name
            for column_name in NUMBER_KIND_BY_COLUMN_NAME
            if column_name in self.columns.positions_by_column
        ]
        table_mark = numbers.decimal_mark(
            row.cells[column_name] for row in self.rows for column_name in column_names
        )
        mark_by_column = {}
        for column_name in column_names:
            column_mark = numbers.decimal_mark(row.cells[column_name] for row in self.rows)
            mark_by_column[column_name] = column_mark or table_mark

        numbers_by_line = {}
        for row in self.rows:
            row_numbers = {}
            earlier_problem_count = len(self.problems)
            for column_name, mark in mark_by_column.items():
                if not numbers.is_blank(row.cells[column_name]):
                    with self.problems.collecting():
                        row_numbers[column_name] = self._parse_cell(
                            row.cells[column_name], row.line_number, column_name, mark
                        )
            if len(self.problems) == earlier_problem_count:
                numbers_by_line[row.line_number] = row_numbers

        for metric_name in METRIC_NAMES:
            if metric_name in self.rows[0].later_column_cells:
                self._add_later_metric(metric_name, table_mark, numbers_by_line)
        return numbers_by_line

    def _add_later_metric(
        self, metric_name: str, table_mark: str | None, numbers_by_line: dict[int, RowNumbers]
    ) -> None:
        """Adds to `numbers_by_line` a metric that this site's first release did not read, such as `seconds`.

        Its cells are in each row's `later_column_cells`. An unusable one gives a warning, and never an error.
        """
        cell_by_line = {row.line_number: row.later_column_cells[metric_name] for row in self.rows}
        mark = numbers.decimal_mark(cell_by_line.values()) or table_mark
        problems = []
        for line_number, row_numbers in numbers_by_line.items():
            if not numbers.is_blank(cell_by_line[line_number]):
                try:
                    row_numbers[metric_name] = self._parse_cell(
                        cell_by_line[line_number], line_number, metric_name, mark
                    )
                except LeaderboardError as error:
                    problems += error.messages
        if problems:
            self.warnings.append(left_out_warning(metric_name, problems))

    def _parse_cell(self, cell: Cell, line_number: int, column_name: str, decimal_mark: str | None) -> Number:
        try:
            return numbers.parse(cell, decimal_mark, NUMBER_KIND_BY_COLUMN_NAME[column_name])
        except ValueError as error:
            location = f"{self.file_name}, {self.row_noun} {line_number}, {self.columns.header(column_name)}"
            raise LeaderboardError(describe_bad_cell(cell, location, str(error))) from None

    def _score_scale(self, all_rows: Iterable[RowNumbers]) -> int | None:
        """Returns what the scores without a % sign are out of, 1 or 100, or None if that is unclear."""
        scored_rows = [row for row in all_rows if "score" in row]
        rows_without_percent_sign = [row for row in scored_rows if _depends_on_scale(row["score"])]
        if not rows_without_percent_sign:
            return _PERCENT_SCALE
        if any(row["score"].value > _MAX_SCORE_FRACTION for row in rows_without_percent_sign):
            low_count = sum(row["score"].value <= 1 for row in rows_without_percent_sign)
            low_note = f" That includes {plural(low_count, 'score')} between 0 and 1." if low_count else ""
            self.warnings.append(f"The scores are read as percentages, because some are above 1.{low_note}")
            return _PERCENT_SCALE
        rows_with_counts = [row for row in rows_without_percent_sign if "passed" in row and "total" in row]
        if rows_with_counts:
            fraction_votes = sum(_score_agrees_with_counts(row, _FRACTION_SCALE) for row in rows_with_counts)
            percent_votes = sum(_score_agrees_with_counts(row, _PERCENT_SCALE) for row in rows_with_counts)
            return _PERCENT_SCALE if percent_votes > fraction_votes else _FRACTION_SCALE
        # If other scores have a % sign, a bare 0.5 may mean 50% or 0.5%, so the scale is unclear.
        if any(row["score"].is_percent for row in scored_rows):
            return None
        if self.columns.score_header_says_percent:
            self.warnings.append("The header says percent, but no score is above 1, so 1 is read as 100%.")
        return _FRACTION_SCALE

    def _build_result(self, row: TableRow, row_numbers: RowNumbers, scale: int | None) -> TaskResult:
        location = f"{self.file_name}, {row.place}"
        error_code = shortened(row.text("error"), MAX_ERROR_CODE_LENGTH)
        result = TaskResult(error_code=error_code, findings=list(check_errors(error_code, {}, Suite())))
        for metric in METRICS:
            if metric.name in row_numbers:
                result.metrics[metric.name] = metric.to_stored(float(row_numbers[metric.name].value))
        if "score" in row_numbers:
            result.score = _checked_score(row_numbers["score"], scale, location)
        if "passed" in row_numbers and "total" in row_numbers:
            tally = _checked_tally(row_numbers, scale, location)
            result.score = tally.score
            result.passed = tally.passed
            result.total = tally.total
        elif "passed" in row_numbers and "score" not in row_numbers:
            raise LeaderboardError(f"{location}: it says how many tests passed, but not of how many.")
        if result.score is not None:
            result.evidence = Evidence.TASK_SCORES
        return result


def _depends_on_scale(score: Number) -> bool:
    """Returns whether the score means one thing on a scale to 1, and another on a scale to 100."""
    return not score.is_percent and score.value != 0


def _checked_score(score: Number, scale: int | None, location: str) -> float:
    """Returns a written score as a fraction from 0 to 1."""
    if scale is None and _depends_on_scale(score):
        raise LeaderboardError(f"{location}: the score {score} has no % sign, though others do.")
    fraction = _as_fraction(score, scale or _PERCENT_SCALE)
    if fraction > _MAX_SCORE_FRACTION:
        raise LeaderboardError(f"{location}: the score {score} is above 100%.")
    return min(float(fraction), 1.0)


def _checked_tally(row: RowNumbers, scale: int | None, location: str) -> Tally:
    """Returns a row's passed and total, which must be possible and agree with any score in the row."""
    tally = Tally(passed=int(row["passed"].value), total=int(row["total"].value))
    if not tally.passed <= tally.total <= _MAX_TESTS:
        raise LeaderboardError(f"{location}: {tally.passed:,} passed of {tally.total:,} is impossible.")
    if "score" in row and not _score_agrees_with_counts(row, scale or _PERCENT_SCALE):
        raise LeaderboardError(
            f"{location}: the score {row['score']} contradicts {tally.passed:,} passed of {tally.total:,}. "
            "Use one scale for the whole column: 0 to 1, or 0 to 100."
        )
    return tally


def _as_fraction(score: Number, scale: int) -> Decimal:
    return score.value / (_PERCENT_SCALE if score.is_percent else scale)


def _score_agrees_with_counts(row: RowNumbers, scale: int) -> bool:
    """Returns whether the row's score equals `passed / total`, to as many digits as the score has."""
    score = row["score"]
    total = row["total"].value
    exact_fraction = row["passed"].value / total if total else 0
    unit_as_fraction = _as_fraction(Number(value=score.last_digit_unit, is_percent=score.is_percent), scale)
    tolerance = min(unit_as_fraction, _MAX_ROUNDING_ERROR) + _FLOAT_TOLERANCE
    return abs(_as_fraction(score, scale) - exact_fraction) <= tolerance

"""A table's rows as results."""

from dataclasses import dataclass
from decimal import Decimal

from leaderboard.core.counting import Tally
from leaderboard.core.display import first_few, plural, shortened
from leaderboard.core.errors import LeaderboardError, ProblemCollector
from leaderboard.core.evidence import Evidence
from leaderboard.core.flags import check_errors
from leaderboard.core.metrics import METRICS
from leaderboard.core.names import one_line
from leaderboard.core.suite import Suite
from leaderboard.formats.submission import TaskResult, left_out_warning
from leaderboard.formats.tables import numbers
from leaderboard.formats.tables.columns import Columns
from leaderboard.formats.tables.numbers import Cell, Number

_KINDS = {
    "score": "score",
    "passed": "whole",
    "total": "whole",
    **{metric.name: "whole" if metric.is_count else "amount" for metric in METRICS},
}
# With room for the noise of floating-point sums.
_FULL = Decimal("1.000000001")
_MAX_TESTS = 10**9
# However few digits a score has, it may not stray further than this from passed and total.
_MAX_ROUNDING = Decimal("0.05")


@dataclass
class TableRow:
    line: int
    task: str
    cells: dict[str, Cell]
    optional_cells: dict[str, Cell]

    def label(self, meaning: str) -> str:
        cell = self.cells.get(meaning, "")
        return "" if numbers.is_blank(cell) and meaning != "agent" else one_line(str(cell))


class ScoreReader:
    def __init__(self, name: str, columns: Columns, entries: list[TableRow]) -> None:
        self.name, self.columns, self.entries = name, columns, entries
        self.warnings: list[str] = []
        self.problems = ProblemCollector()

    def read(self) -> dict[int, TaskResult]:
        """By line."""
        values = self._numbers()
        scale = self._scale([row for row in values.values() if "score" in row])
        results = {}
        errors = {entry.line: shortened(entry.label("error"), 100) for entry in self.entries}
        for line, row in values.items():
            with self.problems.collecting():
                result = results[line] = self._result(f"{self.name}, line {line}", row, scale)
                result.error_code, result.findings = (
                    errors[line],
                    list(check_errors(errors[line], {}, Suite())),
                )
        self.problems.raise_any()
        if blank := [str(line) for line, result in results.items() if result.score is None]:
            self.warnings.append(
                f"These lines have no score, so count as not attempted: {first_few(blank, 10)}."
            )
        return results

    def _numbers(self) -> dict[int, dict[str, Number]]:
        present = [meaning for meaning in _KINDS if meaning in self.columns.positions]
        usual = numbers.decimal_mark(entry.cells[meaning] for entry in self.entries for meaning in present)
        marks = {m: numbers.decimal_mark(entry.cells[m] for entry in self.entries) or usual for m in present}
        values: dict[int, dict[str, Number]] = {}
        for entry in self.entries:
            row, before = {}, len(self.problems)
            for meaning in (meaning for meaning in present if not numbers.is_blank(entry.cells[meaning])):
                with self.problems.collecting():
                    row[meaning] = self._number(entry, meaning, marks[meaning])
            if len(self.problems) == before:
                values[entry.line] = row
        for metric_name in self.entries[0].optional_cells:
            for line, number in self._optional_numbers(metric_name, usual).items():
                if line in values:
                    values[line][metric_name] = number
        return values

    def _optional_numbers(self, metric_name: str, usual_mark: str | None) -> dict[int, Number]:
        """Returns the usable values of an optional metric by line, and warns about the others."""
        cells = {row.line: row.optional_cells[metric_name] for row in self.entries}
        mark = numbers.decimal_mark(cells.values()) or usual_mark
        header = self.columns.headers[self.columns.optional_matches[metric_name][0]]
        values = {}
        problems = []
        for line, cell in cells.items():
            if numbers.is_blank(cell):
                continue
            try:
                values[line] = numbers.parse(cell, mark, _KINDS[metric_name])
            except ValueError as error:
                written = shortened(one_line(str(cell)), 40)
                problems.append(f"{self.name}, line {line}, {header}: “{written}” should be {error}.")
        if problems:
            self.warnings.append(left_out_warning(metric_name, problems))
        return values

    def _number(self, entry: TableRow, meaning: str, mark: str | None) -> Number:
        try:
            return numbers.parse(entry.cells[meaning], mark, _KINDS[meaning])
        except ValueError as error:
            where = f"{self.name}, line {entry.line}, {one_line(self.columns.header(meaning))}"
            raise LeaderboardError(
                f"{where}: “{shortened(entry.label(meaning), 40)}” should be {error}."
            ) from None

    def _scale(self, rows: list[dict[str, Number]]) -> int | None:
        """What a full score is, where it has no % sign. None if that cannot be told."""
        bare = [row for row in rows if not row["score"].is_percent and row["score"].value]
        if not bare:
            return 100
        counted = [row for row in bare if "passed" in row and "total" in row]
        if any(row["score"].value > _FULL for row in bare):
            low = sum(row["score"].value <= 1 for row in bare)
            also = f" That includes {plural(low, 'score')} between 0 and 1." if low else ""
            self.warnings.append(f"The scores are read as percentages, because some are above 1.{also}")
            return 100
        if counted:
            return max((1, 100), key=lambda scale: sum(_agrees(row, scale) for row in counted))
        if len(bare) < len(rows) and any(row["score"].is_percent for row in rows):
            return None
        if self.columns.says_percent:
            self.warnings.append("The header says percent, but no score is above 1, so 1 is read as 100%.")
        return 1

    def _result(self, where: str, row: dict[str, Number], scale: int | None) -> TaskResult:
        result = TaskResult()
        for metric in METRICS:
            if metric.name in row:
                result.metrics[metric.name] = metric.to_stored(float(row[metric.name].value))
        if (stated := row.get("score")) is not None:
            if scale is None and not stated.is_percent and stated.value:
                raise LeaderboardError(f"{where}: the score {stated} has no % sign, though others do.")
            if (fraction := _fraction(stated, scale or 100)) > _FULL:
                raise LeaderboardError(f"{where}: the score {stated} is above 100%.")
            result.score = min(float(fraction), 1.0)
        if "passed" in row and "total" in row:
            tally = Tally(int(row["passed"].value), int(row["total"].value))
            if not tally.passed <= tally.total <= _MAX_TESTS:
                raise LeaderboardError(f"{where}: {tally.passed:,} passed of {tally.total:,} is impossible.")
            if stated is not None and not _agrees(row, scale or 100):
                raise LeaderboardError(
                    f"{where}: the score {stated} contradicts {tally.passed:,} passed of {tally.total:,}. "
                    "Use one scale for the whole column: 0 to 1, or 0 to 100."
                )
            result.score, result.passed, result.total = tally.score, tally.passed, tally.total
        elif "passed" in row and stated is None:
            raise LeaderboardError(f"{where}: it says how many tests passed, but not of how many.")
        result.evidence = None if result.score is None else Evidence.TASK_SCORES
        return result


def _fraction(score: Number, scale: int) -> Decimal:
    return score.value / (100 if score.is_percent else scale)


def _agrees(row: dict[str, Number], scale: int) -> bool:
    score, total = row["score"], row["total"].value
    exact = row["passed"].value / total if total else 0
    rounding = _fraction(Number(score.precision, score.is_percent), scale)
    return abs(_fraction(score, scale) - exact) <= min(rounding, _MAX_ROUNDING) + Decimal("1e-6")

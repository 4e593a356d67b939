"""Parses numbers as people and spreadsheets write them, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable
from decimal import Decimal
from enum import Enum, auto
from typing import NamedTuple

from leaderboard.formats.stats import MAX_AMOUNT

# Costs must be in US dollars, so a number with one of these signs is refused.
# The range is Unicode's block of currency symbols, which has € and ₹.
OTHER_CURRENCY_SIGN = re.compile(r"[£¥\u20a0-\u20cf]")
OTHER_CURRENCY_CODE = re.compile("(?!USD)[A-Z]{3}")
_AMOUNT_WITH_CURRENCY_CODE = re.compile(rf"{OTHER_CURRENCY_CODE.pattern} ?\d")

_BLANK_TEXTS = {"", "-", "–", "—", "n/a", "na", "#n/a", "null", "none", "unknown", "?"}
# Spreadsheets write TRUE and FALSE in their user's language.
_TRUE_TEXTS = {"true", "t", "yes", "y", "on", "enabled", "1", "1.0", "wahr", "vrai", "verdadero", "✓", "✅"}
_FALSE_TEXTS = {"false", "f", "no", "n", "off", "disabled", "0", "0.0", "falsch", "faux", "falso", "✗", "❌"}
# Dollar signs, a leading plus, and the spaces or apostrophes that group thousands do not change a value.
_IGNORED_CHARACTERS = re.compile(r"us\$|usd|\$|[\s'’]|^\+", re.IGNORECASE)
_NUMBER_PARTS = re.compile(
    r"(?P<sign>-?)(?P<digits>[0-9.,]{1,40})(?P<exponent>(?:e[+-]?[0-9]{1,3})?)(?P<percent>%?)", re.IGNORECASE
)
_POINT_OR_COMMA = re.compile(r"[.,]")
# In 1,234 and 1.234, the comma or point could be either a thousands separator or a decimal mark.
_AMBIGUOUS_DIGITS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
# This phrase completes the error about an unusable cell: "… should be a finite number, 0 or more".
_EXPECTED_NUMBER = "a finite number, 0 or more"


class NumberKind(Enum):
    """What a column holds, which decides the values that it allows and how it reads 1,234."""

    # Only a score may have a percent sign.
    SCORE = auto()
    # A count, such as of tests, must be whole.
    COUNT = auto()
    # An amount, such as a cost, may have decimals.
    AMOUNT = auto()


class Number(NamedTuple):
    """A number as it was written. 0.50 keeps its last zero, and 71.5% has the value 71.5, not 0.715."""

    value: Decimal
    is_percent: bool = False

    def __str__(self) -> str:
        return f"{self.value}%" if self.is_percent else str(self.value)

    @property
    def last_digit_unit(self) -> Decimal:
        """Returns the place value of the last digit that was written, such as 0.01 for 0.75."""
        exponent = int(self.value.as_tuple().exponent)
        return Decimal(1).scaleb(min(exponent, 0))


# A CSV file has only text, but a workbook's numbers arrive already parsed.
Cell = str | Number


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.strip().casefold() in _BLANK_TEXTS


def parse_boolean(cell: Cell) -> bool:
    """Returns a cell's yes or no. Any other cell raises a ValueError that says what it should be."""
    text = str(cell).strip().casefold()
    if text not in _TRUE_TEXTS and text not in _FALSE_TEXTS:
        raise ValueError("true or false")
    return text in _TRUE_TEXTS


def decimal_mark(cells: Iterable[Cell]) -> str | None:
    """Returns the decimal mark, "." or ",", that these cells use.

    It returns None if the cells disagree, or if none of them settles it: 0,5 does, but 12 and 1,234 do not.
    """
    marks = set()
    for cell in cells:
        if isinstance(cell, str):
            parts = _NUMBER_PARTS.fullmatch(_IGNORED_CHARACTERS.sub("", cell))
            if parts:
                marks.add(_evident_decimal_mark(parts["digits"]))
    marks.discard(None)
    return marks.pop() if len(marks) == 1 else None


def _evident_decimal_mark(digits: str) -> str | None:
    """Returns the decimal mark that the digits imply, or None if they have no mark or an ambiguous one."""
    marks: list[str] = _POINT_OR_COMMA.findall(digits)
    if not marks or _AMBIGUOUS_DIGITS.fullmatch(digits):
        return None
    last_mark = marks[-1]
    # A mark that repeats can only group thousands.
    return last_mark if marks.count(last_mark) == 1 else _opposite_mark(last_mark)


def _opposite_mark(mark: str) -> str:
    return "," if mark == "." else "."


def parse(cell: Cell, column_mark: str | None, kind: NumberKind) -> Number:
    """Returns a cell's number, given the decimal mark of its column if that is known.

    An invalid cell raises a ValueError whose message says what the cell should be, such as "a whole number".
    """
    number = cell if isinstance(cell, Number) else _parse_text(cell, column_mark, kind)
    if not number.value.is_finite() or not 0 <= number.value <= MAX_AMOUNT:
        raise ValueError(_EXPECTED_NUMBER)
    if number.is_percent and kind is not NumberKind.SCORE:
        raise ValueError("a number, not a percentage")
    if kind is NumberKind.COUNT and number.value % 1:
        raise ValueError("a whole number")
    return number


def _parse_text(text: str, column_mark: str | None, kind: NumberKind) -> Number:
    parts = _NUMBER_PARTS.fullmatch(_IGNORED_CHARACTERS.sub("", text).replace("\N{MINUS SIGN}", "-"))
    if not parts:
        is_other_currency = OTHER_CURRENCY_SIGN.search(text) or _AMOUNT_WITH_CURRENCY_CODE.match(text)
        raise ValueError("in US dollars" if is_other_currency else _EXPECTED_NUMBER)
    digits = parts["digits"]
    mark = _evident_decimal_mark(digits) or _likeliest_decimal_mark(digits, column_mark, kind)
    if not _is_well_formed(digits, mark):
        raise ValueError(_EXPECTED_NUMBER)
    plain_digits = digits.replace(_opposite_mark(mark), "").replace(mark, ".")
    return Number(
        value=Decimal(parts["sign"] + plain_digits + parts["exponent"]), is_percent=bool(parts["percent"])
    )


def _is_well_formed(digits: str, mark: str) -> bool:
    """Returns whether the digits are a number with this decimal mark, and with no misplaced separator."""
    separator = re.escape(_opposite_mark(mark))
    point = re.escape(mark)
    # Groups of two are allowed before the last, because India writes 12,34,567.
    whole_part = rf"[0-9]+|[0-9]{{1,3}}({separator}[0-9]{{2,3}})*{separator}[0-9]{{3}}"
    return re.fullmatch(rf"({whole_part})({point}[0-9]*)?|{point}[0-9]+", digits) is not None


def _likeliest_decimal_mark(digits: str, column_mark: str | None, kind: NumberKind) -> str:
    """Returns the decimal mark for digits that do not show it themselves, such as 1,234."""
    match = _POINT_OR_COMMA.search(digits)
    if not match:
        return "."
    written_mark = match[0]
    # No score reaches a thousand, so a comma or point in a score is a decimal mark.
    if kind is NumberKind.SCORE:
        return written_mark
    # A count is whole, so a comma or point in it separates thousands. The exception is a column with fixed
    # decimals, which writes 5 as 5.000.
    may_be_fixed_decimals = digits.endswith("000") and column_mark is not None
    if kind is NumberKind.COUNT and not may_be_fixed_decimals:
        return _opposite_mark(written_mark)
    if column_mark is None and written_mark == ",":
        raise ValueError("written without the comma, which may mean thousands or decimals")
    return column_mark or "."

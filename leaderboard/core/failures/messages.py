"""Reduces a failed test's message to a pattern, so that similar failures can be grouped.

For example, `assert 1 == 2` and `assert 3 == 4` both become `assert <number> == <number>`.
"""

import re

from leaderboard.core.display import shortened, without_colour_codes
from leaderboard.core.names import one_line

# The limits keep the work on one failure small, however long its text is.
_MAX_CHARACTERS_READ = 2000
_MAX_PATTERN_LENGTH = 200
# A list or a mapping becomes one placeholder if its brackets are nested no deeper than this.
_MAX_NESTING = 5

# This matches a Python string or bytes literal. A quote after a letter, as in "don't", does not open one.
# A literal that is never closed runs to the end of the line.
QUOTED_TEXT = re.compile(r"""(?<!\w)b?(?P<quote>['"])(?P<text>(?>\\.?|(?!(?P=quote))[^\\])*+)(?P=quote)?""")

_PYTEST_ERROR_LINE = re.compile(r"^E +(\S.*)", re.MULTILINE)
# pytest writes this prefix for only some failed assertions, depending on the quotes in their values. It is
# removed, so that failures with and without it get the same pattern.
_ASSERTION_PREFIX = re.compile(r"^AssertionError: (?=assert )")
_PLACEHOLDERS = (
    (QUOTED_TEXT, "<text>"),
    (re.compile("‘[^‘’]*’|“[^“”]*”"), "<text>"),
    # Tests often end their own message with the program's output, without quotes.
    (re.compile(r"\b((?:got|stdout|stderr|output|actual):).*", re.IGNORECASE), r"\1 <text>"),
    (re.compile(r"(?<![\w/])\.{0,2}/[\w.-]+(?:/[\w.-]*)*"), "<path>"),
    (re.compile(r"(?<![\w.])-?(?:0x[0-9a-f]+|\d+(?:\.\d+)*(?:e[+-]?\d+)?)", re.IGNORECASE), "<number>"),
)
_INNERMOST_LIST = re.compile(r"\[[^\[\]]*\]")
_INNERMOST_MAPPING = re.compile(r"\{[^{}]*\}")


def headline_of(message: str, traceback: str) -> str:
    """Returns a failure's headline: the message's first line, or else the traceback's error line."""
    message_lines = without_colour_codes(message[:_MAX_CHARACTERS_READ]).strip().splitlines()
    if message_lines:
        return one_line(message_lines[0])
    end_of_traceback = without_colour_codes(traceback[-_MAX_CHARACTERS_READ:]).strip()
    error_line = _PYTEST_ERROR_LINE.search(end_of_traceback)
    return one_line(error_line[1] if error_line else end_of_traceback.rpartition("\n")[2])


def pattern_of(headline: str) -> str:
    """Returns the line with a placeholder for each value, such as `assert <number> == <number>`."""
    pattern = _ASSERTION_PREFIX.sub("", headline)
    for value_regex, placeholder in _PLACEHOLDERS:
        pattern = value_regex.sub(placeholder, pattern)
    for _ in range(_MAX_NESTING):
        pattern = _INNERMOST_LIST.sub("<list>", pattern)
        pattern = _INNERMOST_MAPPING.sub("<mapping>", pattern)
    return shortened(pattern, _MAX_PATTERN_LENGTH)

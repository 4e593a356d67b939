"""Parses Bash with tree-sitter, within limits. The library is imported when the first script is parsed."""

import re
import threading
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser, Tree

MAX_SCRIPT_LENGTH = 1_000_000
# A `ParsingBudget` counts work in units. Visiting one node of a syntax tree costs one unit, and so does
# handling this many characters.
CHARACTERS_PER_BUDGET_UNIT = 20
MAX_UNITS = 2_000_000
# Parsing is metered for a script that is longer than this, or has many heredocs. That means that the parser
# gets the script in chunks, which are counted, and is stopped once it has read as much as the whole script
# `_MAX_PASSES` times.
_MAX_UNMETERED_BYTES = 100_000
_CHUNK_BYTES = 1_000
_MAX_PASSES = 50

# The parser is given DEL in place of each character outside ASCII, so that its byte offsets count characters.
# DEL is an ordinary part of a word to the grammar, whereas `?`, for example, is an operator in `[ -f ? ]`.
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_DEL = "\x7f"

_TWO_PIPES_ON_A_LINE = re.compile(r"\|[^|\n]++\|[^|\n]*+\n")
_QUOTED = r"""'[^']*+'?|"(?>[^"\\]++|\\.)*+"?|\\."""
# This matches a line from its first pipe on. It also matches heredocs, quotes and comments, to skip them.
_PIPELINE_OR_TEXT = re.compile(
    rf"""<<-?\ ?['"]?(?P<marker>\w++)[^\n]*+(?>\n(?!\t*+(?P=marker)$)[^\n]*+)*+
    |{_QUOTED}|\#(?<![^\s]\#)[^\n]*+
    |\|(?P<pipeline>(?>[^\n'"\\<\#]++|<(?!<)|{_QUOTED})*+)(?P<line_end>(?=\n))?""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# Only this many characters at the end of a line are searched for `_OPEN_END`.
_LINE_END_LENGTH = 20
# A line that ends with an operator, or with a keyword such as `then`, continues on the next line.
_OPEN_END = re.compile(r"(?:[;&|({]|\b(?:do|then|else|in))\ *+$")


class ParsingBudgetSpentError(Exception):
    """A script is too large, or takes too much work to follow."""


class ParsingBudget:
    """A budget of parsing work. It is needed because a few lines of shell can expand into endless work."""

    def __init__(self, units: int = MAX_UNITS) -> None:
        self.units = units

    def spend(self, units: int) -> None:
        self.units -= units
        if self.units < 0:
            raise ParsingBudgetSpentError


class _ThreadState(threading.local):
    """Keeps a parser for each thread, because a parser is slow to make and threads cannot share one."""

    @cached_property
    def parser(self) -> "Parser":
        import tree_sitter_bash
        from tree_sitter import Language, Parser

        return Parser(Language(tree_sitter_bash.language()))


_this_thread = _ThreadState()


def syntax_tree(script: str, budget: ParsingBudget) -> tuple["Node", str]:
    """Returns the root of a script's tree, and the text into which its nodes' byte offsets point.

    That text is the script itself, except that some lines may have gained a semicolon at their end.
    """
    if len(script) > MAX_SCRIPT_LENGTH:
        raise ParsingBudgetSpentError
    budget.spend(len(script) // CHARACTERS_PER_BUDGET_UNIT)
    if _TWO_PIPES_ON_A_LINE.search(script):
        script = _PIPELINE_OR_TEXT.sub(_closed_with_semicolon, script)
    parser = _this_thread.parser
    source = (script if script.isascii() else _NON_ASCII.sub(_DEL, script)).encode("ascii")
    if len(source) <= _MAX_UNMETERED_BYTES and source.count(b"<<") <= _MAX_PASSES:
        return parser.parse(source).root_node, script
    return _metered_parse(parser, source).root_node, script


def _metered_parse(parser: "Parser", source: bytes) -> "Tree":
    """Parses a script, but raises `ParsingBudgetSpentError` after reading it `_MAX_PASSES` times over.

    The limit is needed because the grammar may read the script again for each heredoc in it.
    """
    reads_left = _MAX_PASSES * (1 + len(source) // _CHUNK_BYTES)

    def read(offset: int, _point: object) -> bytes:
        nonlocal reads_left
        reads_left -= 1
        return source[offset : offset + _CHUNK_BYTES] if reads_left >= 0 else b""

    tree = parser.parse(read)
    if reads_left < 0:
        raise ParsingBudgetSpentError
    return tree


def _closed_with_semicolon(match: re.Match[str]) -> str:
    """Adds `;` to the end of a line with two or more pipes, such as `a | b | c`.

    Without it, tree-sitter may mistake the following lines for arguments of `c`.
    """
    reaches_line_end = match["line_end"] is not None
    has_second_pipe = "|" in (match["pipeline"] or "")
    if reaches_line_end and has_second_pipe and not _OPEN_END.search(match[0][-_LINE_END_LENGTH:]):
        return f"{match[0]};"
    return match[0]

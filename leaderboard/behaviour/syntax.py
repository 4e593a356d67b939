"""Parses Bash with tree-sitter, within limits. The library is imported when the first script is parsed."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser, Tree

MAX_SCRIPT_LENGTH = 1_000_000
# An `Allowance` counts work in units. Visiting one node of a syntax tree costs one unit, and so does handling
# this many characters.
CHARACTERS_PER_UNIT = 20
MAX_UNITS = 2_000_000
# Parsing is metered for a script that is longer than this, or has many heredocs. That means that the parser
# gets the script in chunks, which are counted, and is stopped once it has read as much as the whole script
# `_MAX_PASSES` times.
_MAX_UNMETERED_BYTES = 100_000
_CHUNK_BYTES = 1_000
_MAX_PASSES = 50

_TWO_PIPES_ON_A_LINE = re.compile(r"\|[^|\n]++\|[^|\n]*+\n")
_QUOTED = r"""'[^']*+'?|"(?:[^"\\]++|\\.)*+"?|\\."""
# This matches a line from its first pipe on. It also matches heredocs, quotes and comments, to skip them.
_PIPELINE_OR_TEXT = re.compile(
    rf"""<<-?\ ?['"]?(?P<marker>\w++)[^\n]*+(?:\n(?!\t*+(?P=marker)$)[^\n]*+)*+
    |{_QUOTED}|\#(?<![^\s]\#)[^\n]*+
    |\|(?P<pipeline>(?:[^\n'"\\<\#]++|<(?!<)|{_QUOTED})*+)(?P<line_end>(?=\n))?""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_LINE_END_LENGTH = 20
# A line that ends with an operator, or with a keyword such as `then`, continues on the next line.
_OPEN_END = re.compile(r"(?:[;&|({]|\b(?:do|then|else|in))\ *+$")


class AllowanceSpentError(Exception):
    """A script is too large, or takes too much work to follow."""


class Allowance:
    """A budget of parsing work. It is needed because a few lines of shell can expand into endless work."""

    def __init__(self, units: int = MAX_UNITS) -> None:
        self.units = units

    def spend(self, units: int) -> None:
        self.units -= units
        if self.units < 0:
            raise AllowanceSpentError


@cache
def _parser_maker() -> Callable[[], "Parser"]:
    """Returns a function that makes a parser of Bash. Threads cannot share one parser."""
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return partial(Parser, Language(tree_sitter_bash.language()))


def syntax_tree(script: str, allowance: Allowance) -> "Node":
    if len(script) > MAX_SCRIPT_LENGTH:
        raise AllowanceSpentError
    allowance.spend(len(script) // CHARACTERS_PER_UNIT)
    if _TWO_PIPES_ON_A_LINE.search(script):
        script = _PIPELINE_OR_TEXT.sub(_closed_with_semicolon, script)
    parser = _parser_maker()()
    source = script.encode(errors="replace")
    if len(source) <= _MAX_UNMETERED_BYTES and source.count(b"<<") <= _MAX_PASSES:
        return parser.parse(source).root_node
    # Reading a node's text is slow in a tree that was parsed in chunks. So the script is parsed again from
    # its bytes, which is quick because the parser reuses the metered tree.
    return parser.parse(source, _metered_parse(parser, source)).root_node


def _metered_parse(parser: "Parser", source: bytes) -> "Tree":
    """Parses in a limited number of passes, since the grammar may read a script once for each heredoc."""
    reads_left = _MAX_PASSES * (1 + len(source) // _CHUNK_BYTES)

    def read(offset: int, _point: object) -> bytes:
        nonlocal reads_left
        reads_left -= 1
        return source[offset : offset + _CHUNK_BYTES] if reads_left >= 0 else b""

    tree = parser.parse(read)
    if reads_left < 0:
        raise AllowanceSpentError
    return tree


def _closed_with_semicolon(match: re.Match[str]) -> str:
    """Adds `;` to the end of a line with two or more pipes, such as `a | b | c`.

    Without it, tree-sitter may mistake the following lines for arguments of `c`.
    """
    ends_line = match["line_end"] is not None and "|" in match["pipeline"]
    if ends_line and not _OPEN_END.search(match[0][-_LINE_END_LENGTH:]):
        return f"{match[0]};"
    return match[0]


def text_of(node: "Node") -> str:
    return (node.text or b"").decode("utf-8", "replace")

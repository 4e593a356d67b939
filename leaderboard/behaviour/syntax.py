"""Parses Bash with tree-sitter, within limits. The library is imported when the first script is parsed."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_SCRIPT_LENGTH = 1_000_000
# A unit of work is one node of a syntax tree that is visited, or this many characters that are handled.
CHARACTERS_PER_UNIT = 20
MAX_UNITS = 2_000_000


class AllowanceSpentError(Exception):
    """A script is too large, or takes too much work to follow."""


class Allowance:
    """The work that may still be done. It is needed because a few lines can call one another without end."""

    def __init__(self, units: int = MAX_UNITS) -> None:
        self.units = units

    def spend(self, units: int) -> None:
        self.units -= units
        if self.units < 0:
            raise AllowanceSpentError


@cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def syntax_tree(script: str, allowance: Allowance) -> "Node":
    from tree_sitter import Parser

    if len(script) > MAX_SCRIPT_LENGTH:
        raise AllowanceSpentError
    allowance.spend(len(script) // CHARACTERS_PER_UNIT)
    return Parser(_bash()).parse(script.encode(errors="replace")).root_node


def text_of(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")

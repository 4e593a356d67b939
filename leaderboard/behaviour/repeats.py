"""Notices when a loop or a function repeats a statement with the same values, so that it can be skipped."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from leaderboard.behaviour import skipping
from leaderboard.behaviour.syntax import CHARACTERS_PER_BUDGET_UNIT, ParsingBudget
from leaderboard.behaviour.words import WordExpander

if TYPE_CHECKING:
    from tree_sitter import Node


class ShellFunction(NamedTuple):
    body: "Node"
    # This is the text of the script that defined the function, and `body` has offsets into it. The function
    # may be called from another script, such as the text given to `eval`.
    script: str

    @property
    def body_text(self) -> str:
        return self.script[self.body.start_byte : self.body.end_byte]


class RepeatDetector:
    """Remembers the visits to one script's statements.

    The walker of the script keeps `expander` and `functions` up to date, and this class only reads them.
    """

    def __init__(
        self, expander: WordExpander, functions: Mapping[str, ShellFunction], budget: ParsingBudget
    ) -> None:
        self._expander = expander
        self._functions = functions
        self._budget = budget
        # This caches the names of the variables that matter to each statement. None means never to skip it.
        self._variables_by_statement: dict[Node, list[str] | None] = {}
        self._visits: set[tuple[object, ...]] = set()

    def is_repeat(self, statement: "Node", text: str) -> bool:
        """Notes this visit, and returns whether there was one before in this folder with the same values."""
        if statement not in self._variables_by_statement:
            self._variables_by_statement[statement] = self._variables_that_matter(text)
        names = self._variables_by_statement[statement]
        if names is None:
            return False
        values = [tuple(self._expander.value_named(name)) for name in names]
        self._budget.spend(len(values) + sum(map(len, values)))
        visit = (statement, self._expander.folder, *values)
        is_repeat = visit in self._visits
        self._visits.add(visit)
        return is_repeat

    def _variables_that_matter(self, text: str) -> list[str] | None:
        if self._functions and any(word in self._functions for word in text.split()):
            # What a call does also depends on the variables in the function, and in any that it calls.
            text = " ".join([text, *(function.body_text for function in self._functions.values())])
            self._budget.spend(len(text) // CHARACTERS_PER_BUDGET_UNIT)
        return skipping.variables_that_matter(text)

"""Expands the quotes, variables and substitutions in a shell script's words, without running the script.

A variable or a substitution whose value cannot be known stays as it is written.
"""

import re
from collections.abc import Callable
from operator import itemgetter
from typing import TYPE_CHECKING

import msgspec

from leaderboard.behaviour.commands import absolute_path
from leaderboard.behaviour.plain_commands import PLAIN_ASSIGNMENT
from leaderboard.behaviour.syntax import CHARACTERS_PER_BUDGET_UNIT, ParsingBudget

if TYPE_CHECKING:
    from tree_sitter import Node

_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPE_IN_DOUBLE_QUOTES = re.compile(r'\\([$`"\\])')
# This returns a match's first group. As a replacement, it is much quicker than the template r"\1".
_escaped_character = itemgetter(1)
_VARIABLE = re.compile(r"\$\{?(?P<name>\w+|[@*])(?:\[[@*]\])?(?::?-(?P<default>[^}]*))?\}?")
_EXPANSIONS = frozenset({"simple_expansion", "expansion"})
_SUBSTITUTIONS = frozenset({"command_substitution", "process_substitution"})
_PATH_PRINTERS = frozenset({"realpath", "readlink"})
_ITEMS_COPIED_PER_BUDGET_UNIT = 100


class ShellState(msgspec.Struct, gc=False):
    """The attributes of a `WordExpander` that a subshell can change, as they were before it started."""

    folder: str
    arguments: list[str]
    variables: dict[str, list[str]]
    pushed_folders: list[str]


class WordExpander:
    """Holds what a shell would know: its variables, its arguments and its working folder."""

    def __init__(
        self, *, folder: str, budget: ParsingBudget, walk_substitution: Callable[["Node"], None]
    ) -> None:
        self.folder = folder
        # This is the text of the script whose nodes are being read.
        self.script = ""
        # These are the values of `$1`, `$2` and so on.
        self.arguments: list[str] = []
        # A value is a list, because a variable may be an array.
        self.variables: dict[str, list[str]] = {}
        # These are the folders to which `popd` returns, with the latest last.
        self.pushed_folders: list[str] = []
        self._budget = budget
        # This function records the commands inside a substitution such as `$(ls)`.
        self._walk_substitution = walk_substitution

    def text_of(self, node: "Node") -> str:
        return self.script[node.start_byte : node.end_byte]

    def change_folder(self, word: str) -> None:
        target = self.variables.get("OLDPWD", [self.folder])[0] if word == "-" else word
        self.variables["OLDPWD"] = [self.folder]
        self.folder = absolute_path(target, self.folder)
        self._budget.spend(len(self.folder) // CHARACTERS_PER_BUDGET_UNIT)

    def saved_state(self) -> ShellState:
        """Returns a copy of what a subshell may change, so that `restore` can undo its changes."""
        self._budget.spend((len(self.variables) + len(self.pushed_folders)) // _ITEMS_COPIED_PER_BUDGET_UNIT)
        return ShellState(self.folder, self.arguments, self.variables.copy(), self.pushed_folders.copy())

    def restore(self, state: ShellState) -> None:
        self.folder = state.folder
        self.arguments = state.arguments
        self.variables = state.variables
        self.pushed_folders = state.pushed_folders

    def assign(self, assignment: "Node") -> None:
        plain = PLAIN_ASSIGNMENT.fullmatch(self.text_of(assignment))
        if plain:
            self.variables[plain["name"]] = [plain["value"]]
            return
        name = assignment.child_by_field_name("name")
        value = assignment.child_by_field_name("value")
        if name is None:
            return
        if value is None:
            words = [""]
        elif value.type == "array":
            words = [word for item in value.named_children for word in self.expand(item)] or [""]
        else:
            words = [" ".join(self.expand(value))]
        self.variables[self.text_of(name)] = words

    def value_named(self, name: str) -> list[str]:
        """Returns the words of a variable or an argument, or [] if they are unknown."""
        if name in self.variables:
            return self.variables[name]
        if name in ("@", "*"):
            return self.arguments
        if len(name) == 1 and name in "123456789":
            return self.arguments[int(name) - 1 : int(name)]
        return [self.folder] if name == "PWD" else []

    def expand(self, node: "Node") -> list[str]:
        """Returns the words that one word of a script becomes."""
        node_type = node.type
        if node_type == "word":
            text = self.text_of(node)
            return [_ESCAPE.sub(_escaped_character, text) if "\\" in text else text]
        if node_type == "command_name" and node.child_count:
            return self.expand(node.children[0])
        if node_type == "raw_string":
            return [self.text_of(node)[1:-1]]
        if node_type == "string":
            return self._expand_string(node)
        if node_type == "concatenation":
            return ["".join([" ".join(self.expand(part)) for part in node.children])]
        if node_type in _EXPANSIONS:
            return " ".join(self._value_of(node)).split()
        if node_type in _SUBSTITUTIONS:
            return [self._output_of(node)]
        if node_type == "ansi_c_string":
            return [self.text_of(node)[2:-1].replace("\\n", "\n")]
        return [self.text_of(node)]

    def heredoc_text(self, body: "Node") -> str:
        """Returns a heredoc's text. Its variables are filled in only if its end marker is not quoted."""
        return self._filled_in(body, body.named_children)

    def _expand_string(self, node: "Node") -> list[str]:
        text = self.text_of(node)
        if "$" in text or "`" in text:
            parts = node.named_children
            if len(parts) == 1 and parts[0].type in _EXPANSIONS and "@" in text:
                return self._value_of(parts[0])
            text = self._filled_in(node, parts)
        return [_ESCAPE_IN_DOUBLE_QUOTES.sub(_escaped_character, text[1:-1]) if "\\" in text else text[1:-1]]

    def _filled_in(self, node: "Node", parts: list["Node"]) -> str:
        """Returns a node's text, with each variable or substitution in `parts` replaced by its value."""
        position = node.start_byte
        self._budget.spend(len(parts) + (node.end_byte - position) // CHARACTERS_PER_BUDGET_UNIT)
        pieces = []
        for part in parts:
            part_type = part.type
            if part_type in _EXPANSIONS:
                value = " ".join(self._value_of(part))
            elif part_type in _SUBSTITUTIONS:
                value = self._output_of(part)
            else:
                continue
            # The grammar may count the space before a `$` as a part of the expansion.
            start = part.end_byte - len(self.text_of(part).lstrip())
            pieces += [self.script[position:start], value]
            position = part.end_byte
        pieces.append(self.script[position : node.end_byte])
        return "".join(pieces)

    def _value_of(self, expansion: "Node") -> list[str]:
        text = self.text_of(expansion).lstrip()
        variable = _VARIABLE.fullmatch(text)
        if variable is None:
            return [text]
        words = self.value_named(variable["name"])
        if not words and variable["name"] not in ("@", "*"):
            words = [(variable["default"] or text).replace("$PWD", self.folder)]
        self._budget.spend(len(words) + sum(map(len, words)) // CHARACTERS_PER_BUDGET_UNIT)
        return words

    def _output_of(self, substitution: "Node") -> str:
        """Returns what a substitution such as `$(pwd)` prints, if that is a path that can be worked out.

        Otherwise it returns the substitution as it is written. Either way, the commands inside it are passed
        to `walk_substitution`, so that they are recorded.
        """
        self._walk_substitution(substitution)
        text = self.text_of(substitution).lstrip()
        words = text.strip("$()`").split()
        if words == ["pwd"]:
            return self.folder
        if words[:1] == ["mktemp"]:
            return f"/tmp/tmp.{substitution.start_byte}"
        if words[:1] == ["which"] or words[:2] in (["command", "-v"], ["type", "-P"]):
            names = [word for word in words[1:] if not word.startswith("-")]
            return "/usr/bin/" + names[0].strip("\"'") if names else text
        if words and words[0] in _PATH_PRINTERS:
            return absolute_path(words[-1].strip("\"'"), self.folder)
        return text
